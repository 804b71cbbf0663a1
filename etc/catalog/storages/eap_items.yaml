kind: storage
name: eap_items
storage: {set_key: events_analytics_platform}
schema: eap_items_1
stream_loader: eap_items
