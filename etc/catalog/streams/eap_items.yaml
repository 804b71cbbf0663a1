kind: stream
name: eap_items
processor: EAPItemsProcessor
default_topic: snuba-items
consumer_group: eap_items_group
commit_log_topic: snuba-items-commit-log
dlq_topic: snuba-dead-letter-items
