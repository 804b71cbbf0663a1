kind: dataset
name: metrics
entities: [metrics_counters, metrics_distributions, metrics_sets, org_metrics_counters,
  __internal_org_metrics_distributions, __internal_org_metrics_sets]
