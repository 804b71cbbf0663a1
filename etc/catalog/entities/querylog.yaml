# The queries that the API has run.
kind: entity
name: querylog
storages: [querylog]
time_column: timestamp
time_buckets: {time: timestamp}
