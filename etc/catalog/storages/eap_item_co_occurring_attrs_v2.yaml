kind: storage
name: eap_item_co_occurring_attrs_v2
storage: {set_key: events_analytics_platform}
schema: eap_item_co_occurring_attrs_2
