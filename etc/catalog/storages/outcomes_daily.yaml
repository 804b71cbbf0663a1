kind: storage
name: outcomes_daily
storage: {set_key: outcomes}
schema: outcomes_daily_v2
