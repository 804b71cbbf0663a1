# Which values each tag of a metric has.
kind: entity
name: generic_metrics_counters_meta_tag_values
like: generic_metrics_counters_meta
storages: [generic_metrics_counters_meta_tag_values]
required: [project_id, metric_id, tag_key]
