kind: storage
name: eap_item_co_occurring_attrs
storage: {set_key: events_analytics_platform}
schema: eap_item_co_occurring_attrs_1
