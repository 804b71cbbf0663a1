# Occurrences of issues that are not errors.
kind: entity
name: search_issues
storages: [search_issues]
hide: [_tags_hash_map, deleted]
required_time_column: timestamp
required: [project_id]
checks: [tags]
rewrite:
  - timestamp => client_timestamp
  - title => search_title
  - transaction | transaction_name => if(has(tags.key, 'transaction'), tags[transaction], NULL)
  - event-fields
  - always-handled
join_relationships:
  attributes: {rhs_entity: group_attributes, join_type: left, columns: [project_id, group_id]}
  attributes_inner:
    {rhs_entity: group_attributes, join_type: inner, columns: [project_id, group_id]}
