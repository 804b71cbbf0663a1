kind: storage
name: generic_metrics_counters_meta
storage: {set_key: generic_metrics_counters}
schema: generic_metric_counters_meta
