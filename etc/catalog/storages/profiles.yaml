kind: storage
name: profiles
storage: {set_key: profiles}
schema: profiles
stream_loader: profiles
passes:
  - uuid: [profile_id, trace_id, transaction_id]
