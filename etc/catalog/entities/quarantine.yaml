# Rejected messages.
kind: entity
name: quarantine
storages: [quarantine]
time_column: timestamp
time_buckets: {time: timestamp}
