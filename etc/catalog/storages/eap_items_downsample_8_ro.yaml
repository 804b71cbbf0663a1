kind: storage
name: eap_items_downsample_8_ro
like: eap_items_downsample_8
storage: {set_key: events_analytics_platform_ro}
