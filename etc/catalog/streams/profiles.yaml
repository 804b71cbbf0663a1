kind: stream
name: profiles
default_topic: processed-profiles
consumer_group: snuba-consumers
strict: true
received: received
fields:
  organization_id: {required: true}
  project_id: {required: true}
  profile_id: {required: true}
  trace_id: {required: true}
  transaction_id: {required: true}
  transaction_name: {required: true}
  platform: {required: true}
  duration_ns: {required: true}
  device_locale: {required: true}
  device_manufacturer: {required: true}
  device_model: {required: true}
  device_os_name: {required: true}
  device_os_version: {required: true}
  version_code: {required: true}
  version_name: {required: true}
  received: {required: true, type: integer}
  architecture: {nullable: true}
  retention_days: {as: retention, nullable: true}
  partition: $partition
  offset: $offset
