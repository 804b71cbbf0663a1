kind: stream
name: functions_raw
default_topic: profiles-call-tree
consumer_group: snuba-consumers
strict: true
received: received
rows: functions
only_listed: true
fields:
  fingerprint: {from: "functions[].fingerprint", required: true}
  name: {from: "functions[].function", required: true}
  package: {from: "functions[].package", required: true}
  is_application: {from: "functions[].in_app", required: true, type: boolean}
  durations: {from: "functions[].self_times_ns", required: true, type: unsigned}
  thread_id: {from: "functions[].thread_id", nullable: true}
  project_id: {required: true}
  profile_id: {required: true}
  platform: {required: true}
  transaction_name: {required: true}
  retention_days: {required: true}
  timestamp: {required: true, type: unsigned}
  start_timestamp: {as: clamped_seconds}
  end_timestamp: {as: clamped_seconds}
  environment: environment
  release: release
  profiling_type: {nullable: true}
  materialization_version: {nullable: true}
  # No longer sent, and stored as upstream leaves them.
  browser_name: {from: $default, default: ""}
  dist: {from: $default, default: ""}
  transaction_status: {from: $default, default: 0}
