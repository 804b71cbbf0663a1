kind: stream
name: generic_metrics_counters_raw
processor: GenericCountersMetricsProcessor
header_filter: {header: metric_type, equals: c}
default_topic: snuba-generic-metrics
consumer_group: snuba-gen-metrics-counters-consumers
commit_log_topic: snuba-generic-metrics-counters-commit-log
dlq_topic: snuba-dead-letter-generic-metrics
