kind: entity
name: generic_org_metrics_counters
like: generic_metrics_counters
storages: [generic_org_metrics_counters]
required: []
granularity: {stored: {60: 1, 3600: 2, 86400: 3}, multiple_of: 60}
