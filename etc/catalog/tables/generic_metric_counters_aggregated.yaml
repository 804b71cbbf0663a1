# Generic counters, summed at each granularity.
version: v1
kind: table
name: generic_metric_counters_aggregated
storage_set: generic_metrics_counters
columns:
  - org_id UInt64
  - project_id UInt64
  - metric_id UInt64
  - granularity UInt8
  - timestamp DateTime CODEC(DoubleDelta)
  - retention_days UInt16
  - tags Nested(key UInt64, indexed_value UInt64, raw_value String)
  - value AggregateFunction(sum, Float64)
  - value_weighted AggregateFunction(sum, Float64) CODEC(ZSTD(1))
  - use_case_id LowCardinality(String)
  - _indexed_tags_hash Array(UInt64)
      MATERIALIZED arrayMap((k, v) -> cityHash64(concat(toString(k), '=', toString(v))), tags.key,
      tags.indexed_value)
  - _raw_tags_hash Array(UInt64)
      MATERIALIZED arrayMap((k, v) -> cityHash64(concat(toString(k), '=', v)), tags.key,
      tags.raw_value)
indexes:
  - bf_indexed_tags_hash _indexed_tags_hash TYPE bloom_filter()
  - bf_raw_tags_hash _raw_tags_hash TYPE bloom_filter()
  - bf_tags_key_hash tags.key TYPE bloom_filter()
  - set_idx_use_case_id use_case_id TYPE set(0)
engine: AggregatingMergeTree
partition_by: retention_days, toMonday(timestamp)
primary_key: org_id, project_id, metric_id, granularity, timestamp
order_by: org_id, project_id, metric_id, granularity, timestamp, tags.key, tags.indexed_value,
  tags.raw_value, retention_days, use_case_id
ttl: timestamp + toIntervalDay(retention_days)
settings:
  index_granularity: 2048
views:
  - name: generic_metric_counters_aggregation_mv
    select: |
      SELECT use_case_id, org_id, project_id, metric_id,
        arrayJoin(granularities) AS granularity,
        tags.key, tags.indexed_value, tags.raw_value,
        toDateTime(multiIf(granularity = 0, 10, granularity = 1, 60, granularity = 2, 3600,
          granularity = 3, 86400, -1) * intDiv(toUnixTimestamp(timestamp),
          multiIf(granularity = 0, 10, granularity = 1, 60, granularity = 2, 3600,
          granularity = 3, 86400, -1))) AS timestamp,
        retention_days,
        sumState(count_value) AS value
      FROM generic_metric_counters_raw_local
      WHERE (materialization_version = 1) AND (metric_type = 'counter')
      GROUP BY use_case_id, org_id, project_id, metric_id, tags.key, tags.indexed_value,
        tags.raw_value, timestamp, granularity, retention_days
  - name: generic_metric_counters_aggregation_mv_v2
    select: |
      SELECT use_case_id, org_id, project_id, metric_id,
        arrayJoin(granularities) AS granularity,
        tags.key, tags.indexed_value, tags.raw_value,
        toDateTime(multiIf(granularity = 0, 10, granularity = 1, 60, granularity = 2, 3600,
          granularity = 3, 86400, -1) * intDiv(toUnixTimestamp(timestamp),
          multiIf(granularity = 0, 10, granularity = 1, 60, granularity = 2, 3600,
          granularity = 3, 86400, -1))) AS timestamp,
        least(retention_days, multiIf(granularity = 0, decasecond_retention_days, granularity = 1,
          min_retention_days, granularity = 2, hr_retention_days, granularity = 3,
          day_retention_days, 0)) AS retention_days,
        sumState(count_value) AS value
      FROM generic_metric_counters_raw_local
      WHERE (materialization_version = 2) AND (metric_type = 'counter')
      GROUP BY use_case_id, org_id, project_id, metric_id, tags.key, tags.indexed_value,
        tags.raw_value, timestamp, granularity, retention_days
  - name: generic_metric_counters_aggregation_mv_v3
    select: |
      SELECT use_case_id, org_id, project_id, metric_id,
        arrayJoin(granularities) AS granularity,
        tags.key, tags.indexed_value, tags.raw_value,
        toDateTime(multiIf(granularity = 0, 10, granularity = 1, 60, granularity = 2, 3600,
          granularity = 3, 86400, -1) * intDiv(toUnixTimestamp(timestamp),
          multiIf(granularity = 0, 10, granularity = 1, 60, granularity = 2, 3600,
          granularity = 3, 86400, -1))) AS timestamp,
        least(retention_days, multiIf(granularity = 0, decasecond_retention_days, granularity = 1,
          min_retention_days, granularity = 2, hr_retention_days, granularity = 3,
          day_retention_days, 0)) AS retention_days,
        sumState(count_value) AS value,
        sumState(count_value * sampling_weight) AS value_weighted
      FROM generic_metric_counters_raw_local
      WHERE (materialization_version = 3) AND (metric_type = 'counter')
      GROUP BY use_case_id, org_id, project_id, metric_id, tags.key, tags.indexed_value,
        tags.raw_value, timestamp, granularity, retention_days
