kind: storage
name: errors
storage: {set_key: events}
schema: errors
stream_loader: errors
