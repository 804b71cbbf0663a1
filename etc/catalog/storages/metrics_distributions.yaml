kind: storage
name: metrics_distributions
storage: {set_key: metrics}
schema: metrics_distributions_v2
passes:
  - zip: [tags.key, tags.value]
