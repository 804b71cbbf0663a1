# Statuses: 0 ok, 1 cancelled, 2 unknown.
kind: rules
name: failure-rate
rewrite:
  - failure_rate() =>
    countIf(transaction_status != 0 AND transaction_status != 1 AND transaction_status != 2) /
    count()
