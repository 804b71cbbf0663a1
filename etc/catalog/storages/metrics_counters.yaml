kind: storage
name: metrics_counters
storage: {set_key: metrics}
schema: metrics_counters_v2
passes:
  - zip: [tags.key, tags.value]
