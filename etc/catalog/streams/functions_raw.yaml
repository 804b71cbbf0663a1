kind: stream
name: functions_raw
processor: FunctionsMessageProcessor
default_topic: profiles-call-tree
consumer_group: snuba-consumers
