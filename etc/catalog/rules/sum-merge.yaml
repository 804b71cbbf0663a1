# For rollups that keep the state of a sum.
kind: rules
name: sum-merge
rewrite:
  - sum($rest) => sumMerge($rest)
  - sumIf($rest) => sumMergeIf($rest)
