#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='snuba-migrate makes the built-in tables, and mends drift'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

test_expect_success 'tools that start together on the engine make the tables once' '
	for i in 1 2 3 4; do
		snuba-query -o csv --project 1 --since 1h "MATCH (events) SELECT count() AS n" \
			>answer$i 2>log$i &
	done &&
	wait &&
	cat log? answer? | tr -d "\r" >all &&
	test_prints 4 grep -c "^0$" all &&
	snuba-migrate check &&
	test_prints 1 ch "SELECT max(version) = 1 AND count() = uniqExact(group, migration_id)
		FROM migrations_local"
'

test_expect_success 'on a server, plan, status and check change nothing, and nor does a query' '
	use_engine_as_server &&
	ch "DROP DATABASE snuba SYNC" &&
	proxied --log writes snuba-migrate plan >plan.sql &&
	test_must_be_empty writes &&
	test_has "CREATE DATABASE IF NOT EXISTS snuba;" plan.sql &&
	test_has "CREATE TABLE IF NOT EXISTS errors_local (" plan.sql &&
	snuba-migrate status >out &&
	test_has " differences" out &&
	test_expect_code 3 snuba-query --project 1 --since 1h "MATCH (events) SELECT count()" &&
	test_expect_code 1 snuba-migrate check >out &&
	test_has "snuba: the database is missing" out &&
	test_has "errors_local: the table is missing" out
'

test_expect_success 'up fills an emptied node, and a second up writes nothing' '
	migrate_cleanly &&
	proxied --log writes snuba-migrate up &&
	test_must_be_empty writes &&
	snuba-migrate plan >out &&
	test_must_be_empty out &&
	snuba-migrate status >out &&
	test_has current out &&
	schema >clean
'

test_expect_success SHARED 'the tables are those of upstream' '
	same_as_upstream
'

test_expect_success SHARED 'every migration of upstream is recorded as completed' '
	zcat "$SNUBA_SHARED/conformance/tables.sql.gz" |
		sed -n "s/^(.\([a-z_]*\)., .\([a-z0-9_]*\).*/\1 \2/p" |
		LC_ALL=C sort >expected &&
	ch "SELECT group || char(32) || migration_id FROM migrations_local FINAL WHERE status = 0" |
		LC_ALL=C sort >actual &&
	test_cmp expected actual
'

test_expect_success 'plan --offline needs no server, and is the plan for an empty one' '
	CLICKHOUSE_HTTP_PORT=$(free_port) snuba-migrate plan --offline >offline.sql &&
	sed -e 1,3d -e "s/, [0-9]*, .completed//" plan.sql >expected &&
	sed "s/, [0-9]*, .completed//" offline.sql >actual &&
	test_cmp expected actual &&
	test_has allow_dimensions offline.sql &&
	snuba-migrate plan --offline --clickhouse 25.8 >offline.sql &&
	test_lacks allow_dimensions offline.sql
'

# drift DESCRIPTION SQL...: after these statements, check names the fault and up mends it.
drift() {
	what=$1 && shift
	for sql; do ch "$sql" || return; done
	test_expect_code 1 snuba-migrate check >out && test_has "$what" out &&
		snuba-migrate up && schema >actual && test_cmp clean actual
}

test_expect_success 'a dropped column is put back in its place' '
	ch "INSERT INTO errors_local (project_id, timestamp, retention_days, culprit, offset, release)
		VALUES (1, now(), 90, 2, 3, 4)" &&
	drift "errors_local: columns title, location are missing" \
		"ALTER TABLE errors_local DROP COLUMN title, DROP COLUMN location"
'

test_expect_success 'a wrong type is changed back when every value fits' '
	drift "column culprit has the type Nullable(String), not String" \
		"ALTER TABLE errors_local MODIFY COLUMN culprit Nullable(String)" &&
	drift "column offset has the type String, not UInt64" \
		"ALTER TABLE errors_local MODIFY COLUMN offset String CODEC(LZ4)" &&
	drift "column release has the type Nullable(UInt8)" \
		"ALTER TABLE errors_local DROP INDEX bf_release" \
		"ALTER TABLE errors_local MODIFY COLUMN release Nullable(UInt8)" &&
	test_prints 234 ch "SELECT concat(culprit, offset, release) FROM errors_local"
'

test_expect_success 'a missing or altered view is put back' '
	drift "outcomes_mv_hourly_local_v2: the view is missing" \
		"DROP VIEW outcomes_mv_hourly_local_v2" &&
	drift "outcomes_mv_daily_local_v3: the view differs" \
		"ALTER TABLE outcomes_mv_daily_local_v3 MODIFY QUERY SELECT org_id FROM outcomes_raw_local"
'

test_expect_success 'so are defaults, codecs, indexes, TTLs and settings' '
	drift "column user has the default none" "ALTER TABLE errors_local MODIFY COLUMN user REMOVE DEFAULT" &&
	drift "column title has the codec ZSTD(3), not none" \
		"ALTER TABLE errors_local MODIFY COLUMN title CODEC(ZSTD(3))" &&
	drift "index bf_group_id differs" "ALTER TABLE search_issues_local_v2 DROP INDEX bf_group_id" \
		"ALTER TABLE search_issues_local_v2 ADD INDEX bf_group_id group_id TYPE minmax" &&
	drift "column event_id has the TTL none" \
		"ALTER TABLE outcomes_raw_local MODIFY COLUMN event_id REMOVE TTL" &&
	drift "the TTL is timestamp + toIntervalDay(1), not" \
		"ALTER TABLE errors_local MODIFY TTL timestamp + INTERVAL 1 DAY" &&
	drift "the setting non_replicated_deduplication_window is 0, not 100000" \
		"ALTER TABLE profiles_local MODIFY SETTING non_replicated_deduplication_window = 0"
'

test_expect_success 'what we do not know is left alone, even with --allow-drop' '
	ch "CREATE TABLE mine (n UInt64) ORDER BY n" &&
	ch "CREATE MATERIALIZED VIEW mine_mv TO outcomes_hourly_local AS
		SELECT org_id FROM outcomes_raw_local WHERE 0" &&
	ch "ALTER TABLE errors_local ADD COLUMN mine UInt8, ADD INDEX mine mine TYPE minmax" &&
	schema >expected &&
	snuba-migrate check &&
	snuba-migrate up --allow-drop &&
	schema >actual &&
	test_cmp expected actual
'

test_expect_success 'an unreachable node or an old ClickHouse fails with the cause' '
	ch "DROP TABLE profiles_local" &&
	port=$(free_port) &&
	test_expect_code 3 env CLICKHOUSE_HTTP_PORT=$port snuba-migrate up 2>err &&
	test_has "127.0.0.1:$port" err &&
	test_expect_code 3 proxied --log writes --replace "version()" "\$\$24.8.14.39\$\$" snuba-migrate up 2>err &&
	test_has "runs ClickHouse 24.8.14.39, and 25.3 or later is needed" err &&
	test_must_be_empty writes
'

test_expect_success 'on a server in another zone, times are declared in UTC' '
	SNUBA_HOME=$PWD/abroad SNUBA_ENGINE_TIMEZONE=Asia/Kathmandu &&
	export SNUBA_ENGINE_TIMEZONE &&
	use_engine_as_server &&
	migrate_cleanly &&
	schema | grep "^CREATE TABLE" | grep -oE "\bDateTime(64)?[^)]*" >types &&
	test_must_fail grep -v Zulu types &&
	ch "INSERT INTO outcomes_raw_local (timestamp) VALUES (86400 * 25000 + 1)" &&
	test_prints 0 ch "SELECT toUInt32(timestamp) % 86400 FROM outcomes_daily_local_v2"
'

test_expect_success 'wrong usage' '
	test_expect_code 2 snuba-migrate &&
	test_expect_code 2 snuba-migrate up --offline &&
	test_expect_code 2 snuba-migrate plan --node nowhere:1 &&
	test_expect_code 2 snuba-migrate statsu 2>err &&
	test_has "\"status\"" err
'

test_done
