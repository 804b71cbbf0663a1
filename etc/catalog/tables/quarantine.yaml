# Rejected messages, each as an envelope with its storage and the cause.
version: v1
kind: table
name: quarantine
storage_set: migrations
columns:
  - timestamp DateTime
  - storage LowCardinality(String)
  - topic LowCardinality(String)
  - partition Int32
  - offset Int64
  - ts Int64
  - headers Array(Nullable(String))
  - key Nullable(String)
  - payload Nullable(String) CODEC(ZSTD(1))
  - payload_base64 Nullable(String) CODEC(ZSTD(1))
  - error String
  - retention_days UInt16
  - headers_base64 Array(Nullable(String))
  - key_base64 Nullable(String)
engine: MergeTree
partition_by: retention_days, toMonday(timestamp)
order_by: storage, topic, partition, offset
shard_by: cityHash64(topic, partition, offset)
ttl: timestamp + toIntervalDay(retention_days)
