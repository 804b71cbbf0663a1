# The fields and functions of transactions.  Statuses: 0 ok, 1 cancelled, 2 unknown.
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
  - apdex($int, $int_limit) => (countIf($int <= $int_limit) +
    countIf($int > $int_limit AND $int <= $int_limit * 4) / 2) / count()
  - failure_rate() =>
    countIf(transaction_status != 0 AND transaction_status != 1 AND transaction_status != 2) /
    count()
