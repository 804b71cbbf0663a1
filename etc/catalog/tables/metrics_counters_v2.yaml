# Release-health counters, summed at each granularity.
version: v1
kind: table
name: metrics_counters_v2
storage_set: metrics
columns:
  - use_case_id LowCardinality(String)
  - org_id UInt64
  - project_id UInt64
  - metric_id UInt64
  - granularity UInt32
  - tags Nested(key UInt64, value UInt64)
  - _tags_hash Array(UInt64)
      MATERIALIZED arrayMap((k, v) -> cityHash64(concat(toString(k), '=', toString(v))), tags.key,
      tags.value)
  - timestamp DateTime
  - retention_days UInt16
  - value AggregateFunction(sum, Float64)
indexes:
  - bf_tags_hash _tags_hash TYPE bloom_filter()
  - bf_tags_key_hash tags.key TYPE bloom_filter()
engine: AggregatingMergeTree
partition_by: retention_days, toMonday(timestamp)
primary_key: use_case_id, org_id, project_id, metric_id, granularity, timestamp
order_by: use_case_id, org_id, project_id, metric_id, granularity, timestamp, tags.key,
  tags.value, retention_days
ttl: timestamp + toIntervalDay(retention_days)
settings:
  index_granularity: 2048
views:
  - name: metrics_counters_polymorphic_mv_v4_local
    select: |
      SELECT use_case_id, org_id, project_id, metric_id,
        arrayJoin([10, 60, 3600, 86400]) AS granularity,
        tags.key, tags.value,
        toDateTime(granularity * intDiv(toUnixTimestamp(timestamp), granularity)) AS timestamp,
        retention_days,
        sumState(count_value) AS value
      FROM metrics_raw_v2_local
      WHERE (materialization_version = 4) AND (metric_type = 'counter') AND (1 = 1)
      GROUP BY use_case_id, org_id, project_id, metric_id, tags.key, tags.value, timestamp,
        granularity, retention_days
