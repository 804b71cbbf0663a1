kind: storage
name: outcomes_hourly
storage: {set_key: outcomes}
schema: outcomes_hourly
