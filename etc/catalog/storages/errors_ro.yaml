kind: storage
name: errors_ro
storage: {set_key: events_ro}
schema: errors
