kind: storage
name: eap_items_downsample_64_ro
storage: {set_key: events_analytics_platform_ro}
schema: eap_items_1_downsample_64
