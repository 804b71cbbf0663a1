kind: stream
name: querylog
processor: QuerylogProcessor
default_topic: snuba-queries
dlq_topic: snuba-dead-letter-querylog
