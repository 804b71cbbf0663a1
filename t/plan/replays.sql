INSERT INTO replays_local (project_id, timestamp, replay_id, event_hash, platform, environment,
    user_id, `tags.key`, `tags.value`, retention_days)
SELECT 1, toDateTime('2037-06-07', 'UTC') + number, toUUID(leftPad(toString(number % 50), 32, '0')),
    toUUID(leftPad(toString(number), 32, '0')), 'web', toString(number % 4), toString(number % 200),
    ['a'], [toString(number % 5)], 90
FROM numbers(2000)
