INSERT INTO errors_local (project_id, timestamp, event_id, `offset`, group_id, type, platform, release,
    `tags.key`, `tags.value`, `modules.name`, `modules.version`, retention_days)
SELECT 1, toDateTime('2037-06-07', 'UTC') + number, toUUID(leftPad(toString(number), 32, '0')), number,
    number % 10, 'error', ['go', 'c'][number % 2 + 1], nullIf(toString(number % 4), '0'),
    arraySlice(['a', 'b', 'empty'], 1, 2 + number % 2),
    arraySlice([toString(number % 5), toString(number % 3), ''], 1, 2 + number % 2),
    ['x', 'y', 'z'], ['1', '2', '3'], 90
FROM numbers(2000)
