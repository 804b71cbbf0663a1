# Which tags each metric has.
kind: entity
name: generic_metrics_counters_meta
storages: [generic_metrics_counters_meta]
required_time_column: timestamp
required: [org_id, project_id, use_case_id]
rewrite: [sum-merge]
