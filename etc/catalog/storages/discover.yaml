kind: storage
name: discover
storage: {set_key: discover}
schema: discover
where: deleted = 0
replacements: errors
passes:
  - rewrite: [contexts]
  - hash-map: [tags, _tags_hash_map]
  - rewrite-where: [tag-exists, uncast]
  - zip: [tags.key, tags.value]
  - uuid: [event_id, trace_id, replay_id]
  - hex: [span_id]
