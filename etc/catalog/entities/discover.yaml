# Errors and transactions together.  A query that concerns only one kind reads only that.
kind: entity
name: discover
storages: [discover]
hide: [user_hash, user_name, user_email, ip_address_v4, ip_address_v6, _tags_hash_map, deleted]
types: {trace_id: String}
required_time_column: timestamp
required: [project_id]
checks: [tags, times]
time_buckets: {time: timestamp}
rewrite:
  - group_id => 0
  - tags[environment] => cast($it, 'Nullable(String)')
  - nullable-names
  - event-fields
variant_column: type
variants:
  - entity: discover_transactions
    value: transaction
    functions: [apdex, failure_rate]
    columns: [transaction_hash, transaction_op, transaction_status, transaction_source, duration,
      measurements, measurements.key, measurements.value, span_op_breakdowns,
      span_op_breakdowns.key, span_op_breakdowns.value, spans.op, spans.group,
      spans.exclusive_time, spans.exclusive_time_32, group_ids, app_start_type, profile_id,
      profiler_id]
  - entity: discover_events
    functions: [isHandled, notHandled]
    columns: [group_id, primary_hash, level, logger, server_name, site, url, location, culprit,
      received, sdk_integrations, version, exception_stacks.type, exception_stacks.value,
      exception_stacks.mechanism_type, exception_stacks.mechanism_handled,
      exception_frames.abs_path, exception_frames.filename, exception_frames.package,
      exception_frames.module, exception_frames.function, exception_frames.in_app,
      exception_frames.colno, exception_frames.lineno, exception_frames.stack_level, modules.name,
      modules.version, exception_main_thread, trace_sampled, num_processing_errors,
      symbolicated_in_app, timestamp_ms, sample_weight]
