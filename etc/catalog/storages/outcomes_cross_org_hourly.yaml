kind: storage
name: outcomes_cross_org_hourly
storage: {set_key: outcomes}
schema: outcomes_hourly
api_settings: {max_execution_time: 10}
