kind: storage
name: eap_items_ro
like: eap_items
storage: {set_key: events_analytics_platform_ro}
stream_loader: null
