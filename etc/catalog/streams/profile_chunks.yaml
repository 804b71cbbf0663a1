kind: stream
name: profile_chunks
default_topic: snuba-profile-chunks
consumer_group: snuba-consumers
strict: true
received: received
fields:
  project_id: {required: true}
  profiler_id: {required: true}
  chunk_id: {required: true}
  start_timestamp: {required: true, as: clamped_seconds}
  end_timestamp: {required: true, as: clamped_seconds}
  retention_days: {as: retention, nullable: true}
  partition: $partition
  offset: $offset
