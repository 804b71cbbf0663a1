# Generic counters as they arrive.
version: v1
kind: table
name: generic_metric_counters_raw
storage_set: generic_metrics_counters
columns:
  - use_case_id LowCardinality(String)
  - org_id UInt64
  - project_id UInt64
  - metric_id UInt64
  - timestamp DateTime
  - retention_days UInt16
  - tags Nested(key UInt64, indexed_value UInt64, raw_value String)
  - set_values Array(UInt64)
  - count_value Float64
  - distribution_values Array(Float64)
  - metric_type LowCardinality(String)
  - materialization_version UInt8
  - record_meta UInt8 DEFAULT 0
  - timeseries_id UInt32
  - partition UInt16
  - offset UInt64
  - granularities Array(UInt8)
  - decasecond_retention_days UInt8 DEFAULT 7
  - min_retention_days UInt8 DEFAULT 30
  - hr_retention_days UInt8 DEFAULT retention_days
  - day_retention_days UInt8 DEFAULT retention_days
  - sampling_weight UInt64 DEFAULT 1 CODEC(ZSTD(1))
engine: MergeTree
partition_by: toStartOfInterval(timestamp, toIntervalDay(3))
order_by: use_case_id, org_id, project_id, metric_id, timestamp
shard_by: cityHash64(timeseries_id)
ttl: timestamp + toIntervalDay(7)
