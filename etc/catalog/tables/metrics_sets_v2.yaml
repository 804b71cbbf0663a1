# Release-health sets at each granularity.
version: v1
kind: table
name: metrics_sets_v2
like: metrics_counters_v2
columns:
  - like: metrics_counters_v2
    columns: [use_case_id..retention_days]
  - value AggregateFunction(uniqCombined64, UInt64)
views:
  - name: metrics_sets_polymorphic_mv_v4_local
    select: |
      SELECT use_case_id, org_id, project_id, metric_id,
        arrayJoin([10, 60, 3600, 86400]) AS granularity,
        tags.key, tags.value,
        toDateTime(granularity * intDiv(toUnixTimestamp(timestamp), granularity)) AS timestamp,
        retention_days,
        uniqCombined64State(arrayJoin(set_values)) AS value
      FROM metrics_raw_v2_local
      WHERE (materialization_version = 4) AND (metric_type = 'set')
      GROUP BY use_case_id, org_id, project_id, metric_id, tags.key, tags.value, timestamp,
        granularity, retention_days
