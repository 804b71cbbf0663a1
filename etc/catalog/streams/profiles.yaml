kind: stream
name: profiles
processor: ProfilesMessageProcessor
default_topic: processed-profiles
consumer_group: snuba-consumers
