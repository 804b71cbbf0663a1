kind: entity
name: __internal_org_metrics_distributions
like: metrics_distributions
required: []
granularity: {multiple_of: 3600}
