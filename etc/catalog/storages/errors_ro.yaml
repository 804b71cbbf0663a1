kind: storage
name: errors_ro
like: errors
storage: {set_key: events_ro}
stream_loader: null
