# Performance transactions.
version: v1
kind: table
name: transactions
storage_set: transactions
columns:
  - project_id UInt64
  - event_id UUID
  - trace_id Nullable(UUID) CODEC(LZ4)
  - span_id UInt64
  - transaction_name LowCardinality(String)
  - transaction_hash UInt64 MATERIALIZED cityHash64(transaction_name)
  - transaction_op LowCardinality(String)
  - transaction_status UInt8 DEFAULT 2
  - start_ts DateTime
  - start_ms UInt16
  - finish_ts DateTime
  - finish_ms UInt16
  - duration UInt32
  - platform LowCardinality(String)
  - environment LowCardinality(Nullable(String))
  - release LowCardinality(Nullable(String))
  - dist LowCardinality(Nullable(String))
  - sdk_name LowCardinality(String) DEFAULT ''
  - sdk_version LowCardinality(String) DEFAULT ''
  - http_method LowCardinality(Nullable(String))
  - http_referer Nullable(String)
  - ip_address_v4 Nullable(IPv4)
  - ip_address_v6 Nullable(IPv6)
  - user String DEFAULT ''
  - user_hash UInt64 MATERIALIZED cityHash64(user)
  - user_id Nullable(String)
  - user_name Nullable(String)
  - user_email Nullable(String)
  - tags Nested(key String, value String)
  - _tags_hash_map Array(UInt64)
      MATERIALIZED arrayMap((k, v) -> cityHash64(concat(
      replaceRegexpAll(k, '(\\=|\\\\)', '\\\\\\1'), '=', v)), tags.key, tags.value)
  - contexts Nested(key String, value String)
  - _contexts_hash_map Array(UInt64)
      MATERIALIZED arrayMap((k, v) -> cityHash64(concat(
      replaceRegexpAll(k, '(\\=|\\\\)', '\\\\\\1'), '=', v)), contexts.key, contexts.value)
  - measurements Nested(key LowCardinality(String), value Float64)
  - span_op_breakdowns Nested(key LowCardinality(String), value Float64)
  - spans.op Array(LowCardinality(String)) TTL finish_ts + toIntervalMonth(1)
  - spans.group Array(UInt64) TTL finish_ts + toIntervalMonth(1)
  - spans.exclusive_time_32 Array(Float32) TTL finish_ts + toIntervalMonth(1)
  - spans.exclusive_time Array(Float64) TTL finish_ts + toIntervalMonth(1)
  - partition UInt16
  - offset UInt64 CODEC(T64, LZ4)
  - message_timestamp DateTime
  - retention_days UInt16
  - deleted UInt8
  - type LowCardinality(String) MATERIALIZED 'transaction'
  - timestamp DateTime MATERIALIZED finish_ts
  - group_ids Array(UInt64)
  - app_start_type LowCardinality(String)
  - profile_id Nullable(UUID)
  - profiler_id Nullable(UUID)
  - replay_id Nullable(UUID)
  - message String MATERIALIZED transaction_name
  - title String MATERIALIZED transaction_name
  - transaction_source LowCardinality(String)
indexes:
  - bf_contexts_hash_map _contexts_hash_map TYPE bloom_filter
  - bf_contexts_key contexts.key TYPE bloom_filter
  - bf_measurements_key measurements.key TYPE bloom_filter
  - bf_span_op_breakdowns_key span_op_breakdowns.key TYPE bloom_filter
  - bf_spans_group spans.group TYPE bloom_filter()
  - bf_spans_op spans.op TYPE bloom_filter()
  - bf_tags_hash_map _tags_hash_map TYPE bloom_filter
  - bf_tags_hash_map_no_fp _tags_hash_map TYPE bloom_filter(0.)
  - bf_tags_key tags.key TYPE bloom_filter
  - bf_trace_id trace_id TYPE bloom_filter(0.)
  - minmax_dist dist TYPE minmax
  - minmax_duration duration TYPE minmax
  - minmax_environment environment TYPE minmax
  - minmax_event_id event_id TYPE minmax
  - minmax_release release TYPE minmax
  - minmax_span_id span_id TYPE minmax
  - minmax_start_ts start_ts TYPE minmax
  - minmax_timestamp timestamp TYPE minmax
  - minmax_transaction_name transaction_name TYPE minmax
  - minmax_transaction_op transaction_op TYPE minmax
  - minmax_transaction_status transaction_status TYPE minmax
engine: ReplacingMergeTree(deleted)
partition_by: retention_days, toMonday(finish_ts)
order_by: project_id, toStartOfDay(finish_ts), transaction_name, cityHash64(span_id)
sample_by: cityHash64(span_id)
shard_by: cityHash64(span_id)
ttl: finish_ts + toIntervalDay(retention_days)
