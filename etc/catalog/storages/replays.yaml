kind: storage
name: replays
storage: {set_key: replays}
schema: replays
stream_loader: replays
api_settings: {max_rows_to_group_by: 1000000, group_by_overflow_mode: break}
passes:
  - hash-map: [tags, _tags_hash_map]
  - rewrite-where: [tag-exists]
  - zip: [tags.key, tags.value]
  - having-filter: [replay_id, user_id, user_email]
  - prewhere: [environment]
