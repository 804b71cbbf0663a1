kind: stream
name: sessions_raw
processor: SessionsProcessor
default_topic: ingest-sessions
