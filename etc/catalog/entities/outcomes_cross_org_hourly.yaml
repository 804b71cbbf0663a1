kind: entity
name: outcomes_cross_org_hourly
like: outcomes
storages: [outcomes_cross_org_hourly]
required: []
