kind: dataset
name: generic_metrics
entities: [generic_metrics_counters, generic_org_metrics_counters,
  generic_metrics_counters_meta, generic_metrics_counters_meta_tag_values]
