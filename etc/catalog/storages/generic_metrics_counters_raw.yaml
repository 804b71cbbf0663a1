kind: storage
name: generic_metrics_counters_raw
storage: {set_key: generic_metrics_counters}
schema: generic_metric_counters_raw
stream_loader: generic_metrics_counters_raw
