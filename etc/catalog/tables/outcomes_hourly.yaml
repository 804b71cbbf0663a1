# Outcomes by hour.
version: v1
kind: table
name: outcomes_hourly
storage_set: outcomes
columns:
  - org_id UInt64
  - project_id UInt64
  - key_id UInt64
  - timestamp DateTime
  - category UInt8
  - outcome UInt8
  - reason LowCardinality(String)
  - quantity UInt64
  - times_seen UInt64
  - bytes_received UInt64
engine: SummingMergeTree
partition_by: toMonday(timestamp)
primary_key: org_id, project_id, key_id, outcome, reason, timestamp
order_by: org_id, project_id, key_id, outcome, reason, timestamp, category
shard_by: org_id
ttl: timestamp + toIntervalDay(90)
settings:
  index_granularity: 256
views:
  - name: outcomes_mv_hourly_local_v2
    select: |
      SELECT org_id, project_id,
        ifNull(key_id, 0) AS key_id,
        toStartOfHour(timestamp) AS timestamp,
        outcome,
        ifNull(reason, 'none') AS reason,
        category,
        count() AS times_seen,
        sum(quantity64) AS quantity
      FROM outcomes_raw_local
      GROUP BY org_id, project_id, key_id, timestamp, outcome, reason, category
