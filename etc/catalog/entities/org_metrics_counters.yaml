# Which organizations and projects have sent a metric.
kind: entity
name: org_metrics_counters
like: metrics_counters
storages: [org_metrics_counters]
hide: [tags.key, tags.value, _tags_hash, retention_days, value]
required: []
granularity: {multiple_of: 3600}
rewrite: []
