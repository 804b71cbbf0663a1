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
deletion_settings:
  allowed_columns: [project_id, organization_id, trace_id, item_type]
  max_rows_to_delete: 2000000
  other_tables: [eap_items_1_downsample_8, eap_items_1_downsample_64, eap_items_1_downsample_512]
