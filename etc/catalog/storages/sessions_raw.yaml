kind: storage
name: sessions_raw
storage: {set_key: sessions}
schema: sessions_raw
stream_loader: sessions_raw
