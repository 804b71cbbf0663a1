kind: storage
name: transactions
storage: {set_key: transactions}
schema: transactions
stream_loader: transactions
passes:
  - rewrite: [contexts]
  - uuid: [event_id, trace_id, profile_id, profiler_id, replay_id]
  - hash-map: [tags, _tags_hash_map]
  - rewrite-where: [tag-exists, uncast]
  - zip: [tags.key, tags.value]
  - zip: [measurements.key, measurements.value]
  - zip: [span_op_breakdowns.key, span_op_breakdowns.value]
  - zip: [spans.op, spans.group, spans.exclusive_time_32]
  - simplify:
      - has(spans.op, $text) = 1 => has(spans.op, $text)
      - has(spans.group, $text) = 1 => has(spans.group, $text)
  - hex: [span_id, spans.group]
  - prewhere: [event_id, trace_id, span_id, transaction_name]
