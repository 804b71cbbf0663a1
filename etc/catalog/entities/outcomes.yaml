# What became of the events that were sent.  The hourly rollup keeps 90 days.
kind: entity
name: outcomes
storages:
  - {storage: outcomes_daily, older_than: 90d}
  - {storage: outcomes_daily, referrer: billing.}
  - outcomes_hourly
  - outcomes_raw
hide: [bytes_received, size]
required_time_column: timestamp
required: [org_id]
time_buckets: {time: timestamp}
rewrite: [basic]
