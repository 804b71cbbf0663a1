#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-doctor finds each fault of ClickHouse, Redis and what they hold'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-doctor.sh"

test_expect_success 'a new installation is healthy, and needs neither Kafka nor Redis' '
	snuba-doctor --max-disk 100 >out &&
	cat >expected <<-EOF &&
	ok       clickhouse
	ok       schema
	ok       parts
	ok       disk
	skipped  topics: DEFAULT_BROKERS is not set
	skipped  offsets: DEFAULT_BROKERS is not set
	skipped  redis: REDIS_HOST is not set
	ok       quarantine
	ok       subscriptions
	EOF
	test_cmp expected out &&
	use_engine_as_server &&
	outcomes 1 10 | snuba-consume --storage outcomes_raw &&
	echo "{\"a\": 1}" | snuba-consume --table things &&
	is_healthy
'

test_expect_success 'wrong usage is refused' '
	test_expect_code 2 snuba-doctor shema 2>err &&
	test_has schema err &&
	test_expect_code 2 snuba-doctor --max-disk 101
'

test_expect_success 'ClickHouse that is down is one finding' '
	(
		CLICKHOUSE_HTTP_PORT=$(free_port) &&
		finds clickhouse "$CLICKHOUSE_HTTP_PORT" --max-disk 100 &&
		jq -e ".checks[1] | .status == \"skipped\" and (.reason | test(\"ClickHouse\"))" report
	)
'

test_expect_success 'a wrong password is found, and not shown' '
	(
		CLICKHOUSE_PASSWORD=not-the-password &&
		finds clickhouse CLICKHOUSE_PASSWORD clickhouse &&
		test_lacks not-the-password report
	)
'

test_expect_success 'a missing database wants a migration' '
	(
		CLICKHOUSE_DATABASE=elsewhere &&
		finds schema "snuba-migrate up" --max-disk 100
	)
'

test_expect_success 'schema drift is found, and the command mends it' '
	ch "ALTER TABLE errors_local DROP COLUMN culprit" &&
	finds schema culprit schema &&
	mend &&
	is_healthy schema
'

test_expect_success 'too many parts are found' '
	ch "CREATE TABLE crowded (n UInt64) ENGINE = MergeTree ORDER BY n" &&
	ch "SYSTEM STOP MERGES crowded" &&
	ch "INSERT INTO crowded SELECT * FROM numbers(301)
		SETTINGS max_block_size = 1, min_insert_block_size_rows = 1" &&
	finds parts "has 301 parts" parts &&
	mend &&
	ch "DROP TABLE crowded" &&
	is_healthy parts
'

test_expect_success 'a failing mutation is found' '
	ch "CREATE TABLE stuck ENGINE = MergeTree ORDER BY () AS SELECT 1 AS n" &&
	ch "ALTER TABLE stuck DELETE WHERE throwIf(n = 1)" mutations_sync=0 &&
	test_eventually 30 finds parts "keeps failing" parts &&
	ch "DROP TABLE stuck"
'

test_expect_success 'a full disk is found' '
	finds disk "% full" --max-disk 0 disk
'

test_expect_success 'rejected messages are found for a day' '
	echo "{" | test_expect_code 1 snuba-consume --storage outcomes_raw &&
	finds quarantine "rejected lately: 1;" quarantine &&
	mend &&
	SNUBA_NOW=$(($(date +%s) + 86401)) is_healthy quarantine
'

test_expect_success 'stored text sends no escape sequence to the terminal' '
	ch "INSERT INTO quarantine_local (timestamp, storage, error, retention_days)
		SELECT now(), char(27, 99), char(27, 91, 50, 74), 30" &&
	test_expect_code 1 snuba-doctor -q quarantine >out &&
	test_has "\\x1b[2J" out &&
	test_lacks "$(printf "\\033")" out &&
	forget
'

test_expect_success 'a subscription is given time, and then found never to have run' '
	now=$(date +%s) &&
	snuba-subscribe add --project 1 --window 1m --every 1m "MATCH (events) SELECT count() AS n" &&
	is_healthy subscriptions &&
	SNUBA_NOW=$((now + 3600)) finds subscriptions "never run: 1 of 1" subscriptions
'

test_expect_success 'an overdue subscription is found' '
	SNUBA_NOW=$((now + 300)) snuba-subscribe run --once &&
	SNUBA_NOW=$((now + 600)) snuba-subscribe run --once &&
	SNUBA_NOW=$((now + 600)) is_healthy subscriptions &&
	SNUBA_NOW=$((now + 3600)) finds subscriptions "overdue: 1 of 1" subscriptions &&
	mend
'

test_expect_success 'Redis is found to be the wrong store' '
	use_redis &&
	finds redis "REDIS_HOST is set" --max-disk 100 &&
	ch "DROP TABLE snuba_state" &&
	is_healthy redis subscriptions
'

test_expect_success 'a Redis that may evict subscriptions is found' '
	redis config set maxmemory-policy allkeys-lru &&
	is_healthy redis &&
	redis config set maxmemory 100mb &&
	finds redis allkeys-lru redis
'

test_expect_success 'a Redis that is down is found' '
	end_server "$server_pid" &&
	finds redis "$REDIS_PORT" redis subscriptions
'

test_expect_success 'each node of a cluster is examined' '
	(
		unset CLICKHOUSE_HOST CLICKHOUSE_HTTP_PORT CLICKHOUSE_USER CLICKHOUSE_PASSWORD \
			CLICKHOUSE_DATABASE REDIS_HOST &&
		TWO_SHARDS_HOME=$PWD/cluster &&
		TWO_SHARDS_PORTS="$(free_port) $(free_port) $(free_port) $(free_port)" &&
		export TWO_SHARDS_HOME TWO_SHARDS_PORTS &&
		eval "$("$SNUBA_SOURCE/etc/examples/two-shards" start)" &&
		snuba-migrate up --quiet &&
		is_healthy &&
		"$SNUBA_SOURCE/etc/examples/two-shards" stop &&
		test_expect_code 1 snuba-doctor --json >report &&
		test_prints "clickhouse clickhouse" jq -r "[.findings[].check] | join(\" \")" report
	)
'

test_done
