kind: storage
name: org_metrics_counters
storage: {set_key: metrics}
schema: metrics_counters_v2
