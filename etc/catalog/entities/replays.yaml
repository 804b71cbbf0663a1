kind: entity
name: replays
storages: [replays]
hide: [_trace_ids_hashed]
required_time_column: timestamp
required: [project_id]
time_buckets: {time: timestamp}
rewrite: [basic, tags]
