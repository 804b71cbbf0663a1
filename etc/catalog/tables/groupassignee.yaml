# A copy of Sentry's table of assignees, kept by change data capture.
version: v1
kind: table
name: groupassignee
storage_set: events
columns:
  - offset UInt64
  - record_deleted UInt8
  - project_id UInt64
  - group_id UInt64
  - date_added Nullable(DateTime)
  - user_id Nullable(UInt64)
  - team_id Nullable(UInt64)
engine: ReplacingMergeTree(offset)
order_by: project_id, group_id
shard_by: cityHash64(group_id)
unsharded: true
