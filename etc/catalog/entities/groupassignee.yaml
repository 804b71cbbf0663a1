kind: entity
name: groupassignee
storages: [groupassignees]
rewrite: [basic]
join_relationships:
  owns: {rhs_entity: events, join_type: left, columns: [project_id, group_id]}
