# Release-health metrics as they arrive.
version: v1
kind: table
name: metrics_raw_v2
storage_set: metrics
columns:
  - use_case_id LowCardinality(String)
  - org_id UInt64
  - project_id UInt64
  - metric_id UInt64
  - timestamp DateTime
  - tags Nested(key UInt64, value UInt64)
  - metric_type LowCardinality(String)
  - set_values Array(UInt64)
  - count_value Float64
  - distribution_values Array(Float64)
  - materialization_version UInt8
  - retention_days UInt16
  - partition UInt16
  - offset UInt64
  - timeseries_id UInt32
engine: MergeTree
partition_by: toStartOfInterval(timestamp, toIntervalDay(3))
order_by: use_case_id, metric_type, org_id, project_id, metric_id, timestamp
shard_by: cityHash64(timeseries_id)
ttl: timestamp + toIntervalDay(7)
