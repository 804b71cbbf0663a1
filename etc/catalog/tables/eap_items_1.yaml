# Spans, logs and other trace items. An attribute lies in one of 40 maps, by a hash of its name.
version: v1
kind: table
name: eap_items_1
storage_set: events_analytics_platform
read_only_replicas: true
columns:
  - organization_id UInt64
  - project_id UInt64
  - item_type UInt8
  - timestamp DateTime CODEC(DoubleDelta, ZSTD(1))
  - trace_id UUID
  - conversation_id UUID
  - session_id UUID
  - ai_conversation_id String CODEC(ZSTD(1))
  - item_id UInt128
  - sampling_weight UInt64 CODEC(ZSTD(1))
  - sampling_factor Float64 CODEC(ZSTD(1))
  - server_sample_rate Float64 CODEC(ZSTD(1))
  - client_sample_rate Float64 CODEC(ZSTD(1))
  - retention_days UInt16 CODEC(T64, ZSTD(1))
  - indexed_name String CODEC(ZSTD(1))
  - downsampled_retention_days UInt16 CODEC(ZSTD(1))
  - attributes_bool Map(String, Bool)
  - attributes_int Map(String, Int64)
  - $each(0..39, attributes_string_${n} Map(String, String) CODEC(ZSTD(1)),
      _hash_map_string_${n} Array(UInt64)
      MATERIALIZED arrayMap(k -> cityHash64(k), mapKeys(attributes_string_${n})))
  - $each(0..38, attributes_float_${n} Map(String, Float64) CODEC(ZSTD(1)),
      _hash_map_float_${n} Array(UInt64)
      MATERIALIZED arrayMap(k -> cityHash64(k), mapKeys(attributes_float_${n})))
  - attributes_float_39 Map(String, Float64) CODEC(ZSTD(1))
  - attributes_array_bool Map(String, Array(Bool)) CODEC(ZSTD(1))
  - attributes_array_float Map(String, Array(Float64)) CODEC(ZSTD(1))
  - attributes_array_int Map(String, Array(Int64)) CODEC(ZSTD(1))
  - attributes_array_string Map(String, Array(String)) CODEC(ZSTD(1))
  - attributes_array JSON(max_dynamic_paths=128) CODEC(ZSTD(1))
  - _hash_map_float_39 Array(UInt64)
      MATERIALIZED arrayMap(k -> cityHash64(k), mapKeys(attributes_float_39))
indexes:
  - bf_ai_conversation_id ai_conversation_id TYPE bloom_filter
  - bf_conversation_id conversation_id TYPE bloom_filter
  - bf_indexed_name indexed_name TYPE bloom_filter
  - bf_session_id session_id TYPE bloom_filter
  - bf_trace_id trace_id TYPE bloom_filter
  - bf_trace_id_00001 trace_id TYPE bloom_filter(0.0001)
engine: ReplacingMergeTree
partition_by: retention_days, toMonday(timestamp)
primary_key: organization_id, project_id, item_type, timestamp
order_by: organization_id, project_id, item_type, timestamp, trace_id, item_id
shard_by: cityHash64(reinterpretAsUInt128(trace_id))
ttl: timestamp + toIntervalDay(retention_days)
