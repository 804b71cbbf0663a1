kind: storage
name: replays_aggregated
storage: {set_key: replays}
schema: replays_aggregated
api_settings: {max_rows_to_group_by: 1000000, group_by_overflow_mode: any}
