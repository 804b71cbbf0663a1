# The table keeps one state for each aggregate of value.
kind: entity
name: metrics_distributions
like: metrics_counters
storages: [metrics_distributions, metrics_raw]
types: {value: Float64}
rewrite:
  - min(value) => minMerge(min)
  - minIf(value, $if) => minMergeIf(min, $if)
  - max(value) => maxMerge(max)
  - maxIf(value, $if) => maxMergeIf(max, $if)
  - avg(value) => avgMerge(avg)
  - avgIf(value, $if) => avgMergeIf(avg, $if)
  - sum(value) => sumMerge(sum)
  - sumIf(value, $if) => sumMergeIf(sum, $if)
  - count(value) => countMerge(count)
  - countIf(value, $if) => countMergeIf(count, $if)
  - quantiles($rest)(value) => quantilesMerge($rest)(percentiles)
  - quantilesIf($rest)(value, $if) => quantilesMergeIf($rest)(percentiles, $if)
  - histogram($rest)(value) | histogramMerge($rest)(histogram_buckets) =>
    histogramMerge(250)(histogram_buckets)
  - histogramIf($rest)(value, $if) | histogramMergeIf($rest)(histogram_buckets, $if) =>
    histogramMergeIf(250)(histogram_buckets, $if)
