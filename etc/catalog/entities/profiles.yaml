kind: entity
name: profiles
storages: [profiles]
hide: [retention_days, partition, offset]
required_time_column: received
required: [organization_id, project_id]
time_buckets: {time: received}
