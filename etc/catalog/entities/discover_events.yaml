kind: entity
name: discover_events
like: events
variant_of: discover
