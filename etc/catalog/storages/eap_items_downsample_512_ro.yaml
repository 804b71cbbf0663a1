kind: storage
name: eap_items_downsample_512_ro
like: eap_items_downsample_512
storage: {set_key: events_analytics_platform_ro}
