kind: stream
name: outcomes_raw
processor: OutcomesProcessor
default_topic: outcomes
more_topics: [outcomes-billing]
auto_offset_reset: earliest
consumer_group: snuba-consumers
