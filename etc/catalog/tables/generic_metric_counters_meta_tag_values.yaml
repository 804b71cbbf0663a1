# The tag values of each generic counter, by week.
version: v1
kind: table
name: generic_metric_counters_meta_tag_values
storage_set: generic_metrics_counters
columns:
  - project_id UInt64
  - metric_id UInt64
  - tag_key UInt64
  - tag_value String
  - timestamp DateTime CODEC(DoubleDelta)
  - retention_days UInt16
  - count AggregateFunction(sum, Float64)
engine: AggregatingMergeTree
partition_by: toMonday(timestamp)
primary_key: project_id, metric_id, tag_key, tag_value, timestamp
order_by: project_id, metric_id, tag_key, tag_value, timestamp
ttl: timestamp + toIntervalDay(retention_days)
settings:
  ttl_only_drop_parts: 0
  allow_dimensions_outside_sorting_key: 1
views:
  - name: generic_metric_counters_meta_tag_values_mv
    select: |
      SELECT project_id, metric_id, tag_key, tag_value,
        toMonday(timestamp) AS timestamp,
        retention_days,
        sumState(count_value) AS count
      FROM generic_metric_counters_raw_local
      ARRAY JOIN tags.key AS tag_key,
        tags.raw_value AS tag_value
      WHERE record_meta = 1
      GROUP BY project_id, metric_id, tag_key, tag_value, timestamp, retention_days
