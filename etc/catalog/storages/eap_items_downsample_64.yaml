kind: storage
name: eap_items_downsample_64
storage: {set_key: events_analytics_platform}
schema: eap_items_1_downsample_64
