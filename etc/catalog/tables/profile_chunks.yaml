# The chunks of continuous profiles.
version: v1
kind: table
name: profile_chunks
storage_set: profile_chunks
columns:
  - project_id UInt64
  - profiler_id UUID
  - chunk_id UUID
  - start_timestamp DateTime64(6) CODEC(DoubleDelta)
  - end_timestamp DateTime64(6) CODEC(DoubleDelta)
  - environment LowCardinality(Nullable(String))
  - retention_days UInt16
  - partition UInt16
  - offset UInt64
engine: ReplacingMergeTree
partition_by: retention_days, toStartOfDay(start_timestamp)
order_by: project_id, profiler_id, start_timestamp, cityHash64(chunk_id)
sample_by: cityHash64(chunk_id)
shard_by: cityHash64(profiler_id)
ttl: toDateTime(end_timestamp) + toIntervalDay(retention_days)
