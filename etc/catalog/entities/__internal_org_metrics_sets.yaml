kind: entity
name: __internal_org_metrics_sets
like: metrics_sets
required: []
granularity: {multiple_of: 3600}
