kind: storage
name: functions_raw
storage: {set_key: functions}
schema: functions_raw
stream_loader: functions_raw
