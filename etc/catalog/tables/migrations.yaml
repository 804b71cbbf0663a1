# Upstream's log of its migrations, kept so that upstream accepts this database.
version: v1
kind: table
name: migrations
storage_set: migrations
columns:
  - group String
  - migration_id String
  - timestamp DateTime
  - status Enum8('completed' = 0, 'in_progress' = 1, 'not_started' = 2)
  - version UInt64 DEFAULT 1
engine: ReplacingMergeTree(version)
order_by: group, migration_id
shard_by: cityHash64(group)
deduplicate: false
