kind: storage
name: metrics_raw
storage: {set_key: metrics}
schema: metrics_raw_v2
stream_loader: metrics_raw
