INSERT INTO sessions_raw_local (org_id, project_id, started, session_id, distinct_id, seq, status,
    errors, duration, retention_days)
SELECT 1, 1, toDateTime('2037-06-07', 'UTC') + number, toUUID(leftPad(toString(number + 1), 32, '0')),
    toUUID(leftPad(toString(number % 20 + 1), 32, '0')), 0, number % 4, number % 4 >= 2, number, 90
FROM numbers(100)
