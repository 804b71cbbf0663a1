kind: stream
name: errors
processor: ErrorsProcessor
default_topic: events
consumer_group: snuba-consumers
commit_log_topic: snuba-commit-log
replacement_topic: event-replacements
