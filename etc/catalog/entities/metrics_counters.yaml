kind: entity
name: metrics_counters
storages: [metrics_counters, metrics_raw]
hide: [_tags_hash, retention_days]
required_time_column: timestamp
required: [org_id, project_id]
time_buckets: {bucketed_time: timestamp}
granularity: {stored: {10: 10, 60: 60, 3600: 3600, 86400: 86400}, default: 60, multiple_of: 10}
rewrite: [sum-merge]
