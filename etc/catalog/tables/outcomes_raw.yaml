# What became of each item sent to Sentry: accepted, filtered, rate limited and so on.
version: v1
kind: table
name: outcomes_raw
storage_set: outcomes
columns:
  - org_id UInt64
  - project_id UInt64
  - key_id Nullable(UInt64)
  - timestamp DateTime
  - category UInt8
  - outcome UInt8
  - reason LowCardinality(Nullable(String))
  - quantity UInt32
  - quantity64 UInt64
  - event_id Nullable(UUID) CODEC(LZ4HC(0)) TTL timestamp + toIntervalDay(30)
  - size UInt32
indexes:
  - minmax_key_id key_id TYPE minmax
  - minmax_outcome outcome TYPE minmax
engine: MergeTree
partition_by: toMonday(timestamp)
order_by: org_id, project_id, timestamp
shard_by: org_id
ttl: timestamp + toIntervalDay(30)
settings:
  index_granularity: 16384
