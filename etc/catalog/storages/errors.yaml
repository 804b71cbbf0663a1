kind: storage
name: errors
storage: {set_key: events}
schema: errors
stream_loader: errors
where: deleted = 0
replacements: errors
read_replica: errors_ro
passes:
  - rewrite:
      - user | tags[sentry:user] => nullIf(user, '')
      - tags[transaction] => transaction_name
      - tags[level] => level
      - type != 'transaction' => 1
      - contexts
  - uuid: [event_id, primary_hash, trace_id, replay_id]
  - hex: [span_id]
  - hash-map: [tags, _tags_hash_map]
  - hash-map: [flags, _flags_hash_map]
  - rewrite-where:
      - ifNull(flags[$key], '') != '' => has(flags.key, $key)
      - ifNull(flags[$key], '') = '' => not(has(flags.key, $key))
  - zip: [tags.key, tags.value]
  - zip: [flags.key, flags.value]
  - simplify:
      - arraySlice(arrayMap($f, $array), $rest) => arrayMap($f, arraySlice($array, $rest))
  - prewhere: [event_id, trace_id, group_id, release, message, environment]
promoted_tags: {environment: environment, level: level, transaction: transaction_name,
  'sentry:release': release, 'sentry:dist': dist, 'sentry:user': user}
