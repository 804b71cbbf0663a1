kind: stream
name: eap_items_dlq_replay
processor: EAPItemsProcessor
default_topic: snuba-dead-letter-items
