kind: dataset
name: events_analytics_platform
entities: [eap_items]
