kind: stream
name: replays
processor: ReplaysProcessor
default_topic: ingest-replay-events
consumer_group: snuba-consumers
dlq_topic: snuba-dead-letter-replays
