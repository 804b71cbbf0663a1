kind: entity
name: transactions
storages: [transactions]
hide: [_contexts_hash_map]
required_time_column: finish_ts
required: [project_id]
checks: [tags, times]
time_buckets: {time: finish_ts}
rewrite: [transaction-fields, always-handled]
