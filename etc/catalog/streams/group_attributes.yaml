kind: stream
name: group_attributes
processor: GroupAttributesMessageProcessor
default_topic: group-attributes
consumer_group: snuba-group-attributes-consumers
dlq_topic: snuba-dead-letter-group-attributes
