# A copy of Sentry's table of issues, kept by change data capture.
version: v1
kind: table
name: groupedmessage
storage_set: events
columns:
  - offset UInt64
  - record_deleted UInt8
  - project_id UInt64
  - id UInt64
  - status Nullable(UInt8)
  - last_seen Nullable(DateTime)
  - first_seen Nullable(DateTime)
  - active_at Nullable(DateTime)
  - first_release_id Nullable(UInt64)
engine: ReplacingMergeTree(offset)
order_by: project_id, id
sample_by: id
shard_by: cityHash64(id)
unsharded: true
