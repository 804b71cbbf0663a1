kind: entity
name: metrics_sets
like: metrics_counters
storages: [metrics_sets, metrics_raw]
rewrite:
  - uniq($rest) => uniqCombined64Merge($rest)
  - uniqIf($rest) => uniqCombined64MergeIf($rest)
