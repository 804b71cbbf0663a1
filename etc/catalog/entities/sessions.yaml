# Release health.  Statuses: 0 ok, 1 exited, 2 crashed, 3 abnormal, 4 errored.
kind: entity
name: sessions
storages:
  - storage: sessions_raw
    finer_than: 1h
    rewrite:
      - duration_quantiles => quantilesIf(0.5, 0.75, 0.9, 0.95, 0.99, 1)(duration,
        duration != 4294967295 AND status = 1)
      - duration_avg => avgIf(duration, duration != 4294967295 AND status = 1)
      - sessions => sumIf(quantity, seq = 0)
      - sessions_crashed => sumIf(quantity, status = 2)
      - sessions_abnormal => sumIf(quantity, status = 3)
      - sessions_errored => uniqIf(session_id, errors > 0 AND notEmpty(session_id)) +
        sumIf(quantity, status IN tuple(2, 3, 4) AND empty(session_id))
      - users => uniqIf(distinct_id, notEmpty(distinct_id))
      - users_crashed => uniqIf(distinct_id, status = 2 AND notEmpty(distinct_id))
      - users_abnormal => uniqIf(distinct_id, status = 3 AND notEmpty(distinct_id))
      - users_errored => uniqIf(distinct_id, errors > 0 AND notEmpty(distinct_id))
  - storage: sessions_hourly
    rewrite:
      - duration_quantiles => quantilesIfMerge(0.5, 0.75, 0.9, 0.95, 0.99, 1)($it)
      - duration_avg => avgIfMerge($it)
      - sessions => countIfMerge($it) + sumIfMerge(sessions_preaggr)
      - sessions_crashed => countIfMerge($it) + sumIfMerge(sessions_crashed_preaggr)
      - sessions_abnormal => countIfMerge($it) + sumIfMerge(sessions_abnormal_preaggr)
      - sessions_errored => uniqIfMerge($it) + sumIfMerge(sessions_errored_preaggr)
      - users | users_crashed | users_abnormal | users_errored => uniqIfMerge($it)
required_time_column: started
required: [org_id, project_id]
time_buckets: {bucketed_started: started}
rewrite: [basic]
