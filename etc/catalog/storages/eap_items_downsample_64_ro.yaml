kind: storage
name: eap_items_downsample_64_ro
like: eap_items_downsample_64
storage: {set_key: events_analytics_platform_ro}
