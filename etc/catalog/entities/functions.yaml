# Profiled functions, as states of aggregates.
kind: entity
name: functions
storages: [functions, functions_raw]
required_time_column: timestamp
required: [project_id]
