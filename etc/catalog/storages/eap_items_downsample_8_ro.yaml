kind: storage
name: eap_items_downsample_8_ro
storage: {set_key: events_analytics_platform_ro}
schema: eap_items_1_downsample_8
