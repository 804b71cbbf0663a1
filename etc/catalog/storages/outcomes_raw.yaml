kind: storage
name: outcomes_raw
storage: {set_key: outcomes}
schema: outcomes_raw
stream_loader: outcomes_raw
