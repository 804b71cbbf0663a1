kind: storage
name: generic_org_metrics_counters
storage: {set_key: generic_metrics_counters}
schema: generic_metric_counters_aggregated
