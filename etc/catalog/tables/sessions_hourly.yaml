# Release health by hour. Statuses: 0 ok, 1 exited, 2 crashed, 3 abnormal, 4 errored.
version: v1
kind: table
name: sessions_hourly
storage_set: sessions
let:
  nil: "'00000000-0000-0000-0000-000000000000'"
  timed: (duration != 4294967295) AND (status = 1)
columns:
  - like: sessions_raw
    columns: [org_id, project_id, started..os]
  - duration_quantiles AggregateFunction(quantilesIf(0.5, 0.9), UInt32, UInt8)
  - duration_avg AggregateFunction(avgIf, UInt32, UInt8)
  - sessions AggregateFunction(countIf, UUID, UInt8)
  - sessions_preaggr AggregateFunction(sumIf, UInt32, UInt8)
  - users AggregateFunction(uniqIf, UUID, UInt8)
  - sessions_crashed AggregateFunction(countIf, UUID, UInt8)
  - sessions_crashed_preaggr AggregateFunction(sumIf, UInt32, UInt8)
  - sessions_abnormal AggregateFunction(countIf, UUID, UInt8)
  - sessions_abnormal_preaggr AggregateFunction(sumIf, UInt32, UInt8)
  - sessions_errored AggregateFunction(uniqIf, UUID, UInt8)
  - sessions_errored_preaggr AggregateFunction(sumIf, UInt32, UInt8)
  - users_crashed AggregateFunction(uniqIf, UUID, UInt8)
  - users_abnormal AggregateFunction(uniqIf, UUID, UInt8)
  - users_errored AggregateFunction(uniqIf, UUID, UInt8)
engine: AggregatingMergeTree
partition_by: toMonday(started)
primary_key: org_id, project_id, release, environment, started
order_by: org_id, project_id, release, environment, started, user_agent, os
shard_by: org_id
ttl: started + toIntervalDay(90)
settings:
  index_granularity: 256
views:
  - name: sessions_hourly_mv_local
    select: |
      SELECT org_id, project_id,
        toStartOfHour(started) AS started,
        release, environment, user_agent, os,
        quantilesIfState(0.5, 0.9)(duration, ${timed}) AS duration_quantiles,
        avgIfState(duration, ${timed}) AS duration_avg,
        sumIfState(quantity, seq = 0) AS sessions_preaggr,
        sumIfState(quantity, status = 2) AS sessions_crashed_preaggr,
        sumIfState(quantity, status = 3) AS sessions_abnormal_preaggr,
        uniqIfState(session_id, (errors > 0) AND (session_id != ${nil})) AS sessions_errored,
        sumIfState(quantity, (status IN (2, 3, 4)) AND (session_id = ${nil}))
          AS sessions_errored_preaggr,
        uniqIfState(distinct_id, distinct_id != ${nil}) AS users,
        uniqIfState(distinct_id, (status = 2) AND (distinct_id != ${nil})) AS users_crashed,
        uniqIfState(distinct_id, (status = 3) AND (distinct_id != ${nil})) AS users_abnormal,
        uniqIfState(distinct_id, (errors > 0) AND (distinct_id != ${nil})) AS users_errored
      FROM sessions_raw_local
      GROUP BY org_id, project_id, started, release, environment, user_agent, os
