kind: storage
name: sessions_hourly
storage: {set_key: sessions}
schema: sessions_hourly
