kind: entity
name: replays_aggregated
storages: [replays_aggregated]
required_time_column: to_hour_timestamp
required: [project_id]
time_buckets: {time: to_hour_timestamp}
rewrite: [basic]
