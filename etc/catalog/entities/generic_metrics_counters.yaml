kind: entity
name: generic_metrics_counters
storages: [generic_metrics_counters, generic_metrics_counters_raw]
hide: [retention_days, _indexed_tags_hash, _raw_tags_hash]
required_time_column: timestamp
required: [org_id, project_id]
time_buckets: {bucketed_time: timestamp}
granularity: {stored: {10: 0, 60: 1, 3600: 2, 86400: 3}, default: 60}
rewrite:
  - sum-merge
  - sum_weighted(value) => sumMerge(value_weighted)
  - tags[$int] => arrayElement(tags.indexed_value, indexOf(tags.key, $int))
  - tags_raw[$int] => arrayElement(tags.raw_value, indexOf(tags.key, $int))
