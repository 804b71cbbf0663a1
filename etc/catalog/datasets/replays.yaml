kind: dataset
name: replays
entities: [replays, replays_aggregated]
