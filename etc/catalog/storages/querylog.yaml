kind: storage
name: querylog
storage: {set_key: querylog}
schema: querylog
stream_loader: querylog
