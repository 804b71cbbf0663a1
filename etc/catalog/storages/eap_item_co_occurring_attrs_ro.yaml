kind: storage
name: eap_item_co_occurring_attrs_ro
storage: {set_key: events_analytics_platform_ro}
schema: eap_item_co_occurring_attrs_1
