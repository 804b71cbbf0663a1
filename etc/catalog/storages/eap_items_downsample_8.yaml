kind: storage
name: eap_items_downsample_8
storage: {set_key: events_analytics_platform}
schema: eap_items_1_downsample_8
