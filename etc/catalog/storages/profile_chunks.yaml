kind: storage
name: profile_chunks
storage: {set_key: profile_chunks}
schema: profile_chunks
stream_loader: profile_chunks
passes:
  - uuid: [chunk_id, profiler_id]
