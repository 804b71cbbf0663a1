kind: stream
name: group_attributes
default_topic: group-attributes
consumer_group: snuba-group-attributes-consumers
dlq_topic: snuba-dead-letter-group-attributes
only_listed: true
fields:
  project_id: {required: true, nullable: true}
  group_id: {required: true, nullable: true}
  group_status: {from: status, required: true, nullable: true}
  group_substatus: {from: substatus, required: true}
  group_priority: priority
  group_first_release: first_release
  group_first_seen: {from: first_seen, required: true, type: string}
  group_num_comments: {from: num_comments, required: true, nullable: true}
  assignee_user_id: {required: true}
  assignee_team_id: {required: true}
  owner_suspect_commit_user_id: {required: true}
  owner_ownership_rule_user_id: {required: true}
  owner_ownership_rule_team_id: {required: true}
  owner_codeowners_user_id: {required: true}
  owner_codeowners_team_id: {required: true}
  deleted: {from: group_deleted, required: true, nullable: true, as: flag}
  message_timestamp: $timestamp
  partition: $partition
  offset: $offset
