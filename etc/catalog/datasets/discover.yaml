kind: dataset
name: discover
entities: [discover, discover_events, discover_transactions]
