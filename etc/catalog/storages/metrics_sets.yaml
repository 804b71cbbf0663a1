kind: storage
name: metrics_sets
storage: {set_key: metrics}
schema: metrics_sets_v2
passes:
  - zip: [tags.key, tags.value]
