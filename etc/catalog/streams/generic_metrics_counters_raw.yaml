kind: stream
name: generic_metrics_counters_raw
processor: GenericCountersMetricsProcessor
header_filter: {header: metric_type, equals: c}
default_topic: snuba-generic-metrics
consumer_group: snuba-gen-metrics-counters-consumers
commit_log_topic: snuba-generic-metrics-counters-commit-log
dlq_topic: snuba-dead-letter-generic-metrics
subscription_scheduler_mode: global
subscription_synchronization_timestamp: orig_message_ts
subscription_delay_seconds: 60
subscription_result_topic: generic-metrics-subscription-results
