kind: stream
name: metrics_raw
processor: PolymorphicMetricsProcessor
default_topic: snuba-metrics
consumer_group: snuba-metrics-consumers
commit_log_topic: snuba-metrics-commit-log
dlq_topic: snuba-dead-letter-metrics
