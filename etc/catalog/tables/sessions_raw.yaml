# Release-health session updates. A row with a quantity above 1 stands for that many sessions.
version: v1
kind: table
name: sessions_raw
storage_set: sessions
columns:
  - session_id UUID
  - distinct_id UUID
  - quantity UInt32 DEFAULT 1
  - seq UInt64
  - org_id UInt64
  - project_id UInt64
  - retention_days UInt16
  - duration UInt32
  - status UInt8
  - errors UInt16
  - received DateTime
  - started DateTime
  - release LowCardinality(String)
  - environment LowCardinality(String)
  - user_agent LowCardinality(String)
  - os LowCardinality(String)
engine: MergeTree
partition_by: toMonday(started)
order_by: org_id, project_id, release, environment, started
shard_by: org_id
ttl: started + toIntervalDay(30)
settings:
  index_granularity: 16384
