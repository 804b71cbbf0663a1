kind: storage
name: functions
storage: {set_key: functions}
schema: functions_mv
