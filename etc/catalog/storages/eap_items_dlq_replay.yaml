kind: storage
name: eap_items_dlq_replay
like: eap_items
stream_loader: eap_items_dlq_replay
deletion_settings: null
