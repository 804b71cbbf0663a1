kind: storage
name: replays
storage: {set_key: replays}
schema: replays
stream_loader: replays
