kind: storage
name: replays_aggregated
storage: {set_key: replays}
schema: replays_aggregated
