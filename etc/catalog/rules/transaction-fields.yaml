# The fields and functions of transactions.
kind: rules
name: transaction-fields
rewrite:
  - type => cast('transaction', 'Nullable(String)')
  - nullable-names
  - event-fields
  - timestamp => finish_ts
  - message | title => transaction_name
  - spans.exclusive_time => spans.exclusive_time_32
  - measurements[$key] => if(has(measurements.key, $key), $it, NULL)
  - span_op_breakdowns[$key] => if(has(span_op_breakdowns.key, $key), $it, NULL)
  - apdex
  - failure-rate
