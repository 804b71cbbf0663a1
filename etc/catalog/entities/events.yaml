# Errors.
kind: entity
name: events
storages: [errors]
hide: [hierarchical_hashes]
required_time_column: timestamp
required: [project_id]
checks: [tags, times]
time_buckets: {time: timestamp, rtime: received}
rewrite:
  - user => user  # the storage makes an empty one NULL
  - event-fields
  - flags_key => arrayJoin(flags.key)
  - flags_value => arrayJoin(flags.value)
  - handled
join_relationships:
  grouped:
    rhs_entity: groupedmessage
    join_type: inner
    columns: [[project_id, project_id], [group_id, id]]
  assigned: {rhs_entity: groupassignee, join_type: inner, columns: [project_id, group_id]}
  attributes: {rhs_entity: group_attributes, join_type: left, columns: [project_id, group_id]}
  attributes_inner:
    {rhs_entity: group_attributes, join_type: inner, columns: [project_id, group_id]}
