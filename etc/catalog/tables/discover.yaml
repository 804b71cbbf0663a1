# Errors and transactions read as one. It stores nothing.
version: v1
kind: table
name: discover
storage_set: discover
columns:
  - like: errors
    columns: [event_id, project_id, type, timestamp, platform, environment, release, dist,
      transaction_name, message, title, user, user_hash, user_id, user_name, user_email,
      ip_address_v4, ip_address_v6, sdk_name, sdk_version, http_method, http_referer, tags.key,
      tags.value, _tags_hash_map, contexts.key, contexts.value, span_id, replay_id, trace_id,
      deleted]
merge: [errors, transactions]
