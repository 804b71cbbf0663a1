kind: stream
name: profile_chunks
processor: ProfileChunksProcessor
default_topic: snuba-profile-chunks
consumer_group: snuba-consumers
