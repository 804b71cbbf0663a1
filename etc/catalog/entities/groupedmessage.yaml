kind: entity
name: groupedmessage
storages: [groupedmessages]
rewrite: [basic]
join_relationships:
  groups: {rhs_entity: events, join_type: left, columns: [[project_id, project_id], [id, group_id]]}
