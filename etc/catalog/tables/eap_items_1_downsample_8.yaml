# One trace item in 8, weighted to stand for the rest.
version: v1
kind: table
name: eap_items_1_downsample_8
storage_set: events_analytics_platform
read_only_replicas: true
let: {rate: 8}
columns:
  - like: eap_items_1
    columns: [organization_id..indexed_name, attributes_bool, attributes_int]
  - $each(0..39, attributes_string_${n} Map(String, String) CODEC(ZSTD(1)))
  - $each(0..39, _hash_map_string_${n} Array(UInt64))
  - $each(0..39, attributes_float_${n} Map(String, Float64) CODEC(ZSTD(1)))
  - like: eap_items_1
    columns: [attributes_array_bool..attributes_array]
  - $each(0..39, _hash_map_float_${n} Array(UInt64))
indexes:
  - bf_ai_conversation_id ai_conversation_id TYPE bloom_filter
  - bf_conversation_id conversation_id TYPE bloom_filter
  - bf_indexed_name indexed_name TYPE bloom_filter
  - bf_session_id session_id TYPE bloom_filter
engine: ReplacingMergeTree
partition_by: retention_days, toMonday(timestamp)
primary_key: organization_id, project_id, item_type, timestamp
order_by: organization_id, project_id, item_type, timestamp, trace_id, item_id
shard_by: cityHash64(reinterpretAsUInt128(trace_id))
ttl: timestamp + toIntervalDay(retention_days)
views:
  - name: eap_items_1_downsample_${rate}_mv_9
    select: |
      SELECT organization_id, project_id, item_type, timestamp, trace_id, session_id,
        ai_conversation_id, item_id, indexed_name, attributes_bool, attributes_int,
        $each(0..39, attributes_string_${n}), $each(0..39, attributes_float_${n}),
        attributes_array_string, attributes_array_int, attributes_array_float,
        attributes_array_bool,
        downsampled_retention_days AS retention_days,
        sampling_weight * ${rate} AS sampling_weight,
        sampling_factor / ${rate} AS sampling_factor,
        client_sample_rate / ${rate} AS client_sample_rate,
        server_sample_rate / ${rate} AS server_sample_rate
      FROM eap_items_1_local
      WHERE (cityHash64(item_id) % ${rate}) = 0
