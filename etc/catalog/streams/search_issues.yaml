kind: stream
name: search_issues
processor: SearchIssuesMessageProcessor
default_topic: generic-events
consumer_group: generic_events_group
commit_log_topic: snuba-generic-events-commit-log
dlq_topic: snuba-dead-letter-generic-events
