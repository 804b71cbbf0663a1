kind: storage
name: search_issues
storage: {set_key: search_issues}
schema: search_issues_v2
stream_loader: search_issues
passes:
  - hash-map: [tags, _tags_hash_map]
  - rewrite-where: [tag-exists]
  - zip: [tags.key, tags.value]
  - uuid: [occurrence_id, event_id, trace_id, profile_id, replay_id]
  - rewrite: [promoted]
deletion_settings: {allowed_columns: [project_id, group_id], max_rows_to_delete: 2000000}
