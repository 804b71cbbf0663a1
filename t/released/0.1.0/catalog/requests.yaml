kind: writable_storage
name: requests
storage: {key: requests, set_key: requests}
required_time_column: time
schema: {local_table_name: requests, dist_table_name: requests_dist, order_by: [time],
  columns: [{name: time, type: DateTime}, {name: host, type: String}, {name: ms, type: UInt32}]}
stream_loader: {fields: {time: time, host: host, ms: ms}, }
