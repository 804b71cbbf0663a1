kind: storage
name: profiles
storage: {set_key: profiles}
schema: profiles
stream_loader: profiles
