# The tag keys of each generic counter, by week.
version: v1
kind: table
name: generic_metric_counters_meta
storage_set: generic_metrics_counters
columns:
  - org_id UInt64
  - project_id UInt64
  - use_case_id LowCardinality(String)
  - metric_id UInt64
  - tag_key UInt64
  - timestamp DateTime CODEC(DoubleDelta)
  - retention_days UInt16
  - count AggregateFunction(sum, Float64)
engine: AggregatingMergeTree
partition_by: toMonday(timestamp)
primary_key: org_id, project_id, use_case_id, metric_id, tag_key, timestamp
order_by: org_id, project_id, use_case_id, metric_id, tag_key, timestamp
ttl: timestamp + toIntervalDay(retention_days)
settings:
  ttl_only_drop_parts: 0
  allow_dimensions_outside_sorting_key: 1
views:
  - name: generic_metric_counters_meta_mv_v2
    select: |
      SELECT org_id, project_id, use_case_id, metric_id, tag_key,
        toMonday(timestamp) AS timestamp,
        retention_days,
        sumState(count_value) AS count
      FROM generic_metric_counters_raw_local
      LEFT ARRAY JOIN tags.key AS tag_key
      WHERE record_meta = 1
      GROUP BY org_id, project_id, use_case_id, metric_id, tag_key, timestamp, retention_days
