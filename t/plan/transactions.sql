INSERT INTO transactions_local (project_id, finish_ts, span_id, transaction_name, transaction_op,
    duration, `tags.key`, `tags.value`, `spans.op`, `spans.group`, `spans.exclusive_time_32`,
    `spans.exclusive_time`, retention_days)
SELECT 1, toDateTime('2037-06-07', 'UTC') + number, number, toString(number % 4),
    concat('op', toString(number % 2)), number % 100, ['a', 'b'],
    [toString(number % 5), if(number % 3, toString(number % 3), '')],
    [toString(number % 3), 'db'], [16 + number % 4, 32], [1, 2], [1, 2], 90
FROM numbers(2000)
