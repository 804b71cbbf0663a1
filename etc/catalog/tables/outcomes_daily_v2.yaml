# Outcomes by day, for billing.
version: v1
kind: table
name: outcomes_daily_v2
local_table_name: outcomes_daily_local_v2
storage_set: outcomes
columns:
  - org_id UInt64
  - project_id UInt64
  - key_id UInt64
  - timestamp DateTime
  - outcome UInt8
  - reason LowCardinality(String)
  - category UInt8
  - quantity UInt64
  - times_seen UInt64
engine: SummingMergeTree
partition_by: toStartOfMonth(timestamp)
order_by: org_id, project_id, key_id, outcome, reason, timestamp, category
shard_by: org_id
ttl: timestamp + toIntervalMonth(13)
views:
  - name: outcomes_mv_daily_local_v3
    select: |
      SELECT org_id, project_id,
        ifNull(key_id, 0) AS key_id,
        toStartOfDay(timestamp) AS timestamp,
        outcome,
        ifNull(reason, 'none') AS reason,
        category,
        count() AS times_seen,
        sum(quantity64) AS quantity
      FROM outcomes_raw_local
      GROUP BY org_id, project_id, key_id, timestamp, outcome, reason, category
