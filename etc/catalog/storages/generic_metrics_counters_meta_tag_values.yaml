kind: storage
name: generic_metrics_counters_meta_tag_values
storage: {set_key: generic_metrics_counters}
schema: generic_metric_counters_meta_tag_values
required_time_column: timestamp
