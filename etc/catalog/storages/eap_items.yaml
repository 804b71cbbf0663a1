kind: storage
name: eap_items
storage: {set_key: events_analytics_platform}
schema: eap_items_1
stream_loader: eap_items
read_replica: eap_items_ro
passes:
  - spread: [attributes_string, attributes_float]
  - uuid: [trace_id, conversation_id, session_id]
  - hex: [item_id]
  - prewhere: [trace_id]
