#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-doctor finds each fault of ClickHouse, Redis and what they hold'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"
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
	test_cmp expected out
'

test_expect_success 'an engine that has lost its password is found, and the command mends it' '
	echo another >home/engine.key &&
	finds clickhouse "snuba-engine stop" clickhouse &&
	mend &&
	is_healthy
'

test_expect_success 'it stays healthy in use' '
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

test_expect_success 'too old a ClickHouse is found' '
	test_expect_code 1 proxied --replace "version()" "\$\$25.2.10.1\$\$" \
		snuba-doctor --json clickhouse >report &&
	has_found clickhouse "version 25.2.10.1 is too old" &&
	proxied --replace "version()" "\$\$25.10.1.1\$\$" snuba-doctor clickhouse
'

test_expect_success 'a check that cannot be made is a finding' '
	test_expect_code 1 proxied --replace "FROM disks" "FROM no_disks" snuba-doctor --json disk >report &&
	has_found disk "cannot be checked"
'

test_expect_success 'a missing database wants a migration' '
	(
		CLICKHOUSE_DATABASE=elsewhere &&
		finds schema "snuba-migrate up" --max-disk 100 &&
		test_has "its table is missing" report &&
		mend >/dev/null &&
		is_healthy
	)
'

test_expect_success 'schema drift is found, and the command mends it' '
	ch "ALTER TABLE errors_local DROP COLUMN culprit" &&
	finds schema culprit schema &&
	mend &&
	is_healthy schema
'

test_expect_success 'so is drift that takes --allow-drop, and a table that is paused' '
	ch "ALTER TABLE outcomes_raw_local MODIFY TTL timestamp + INTERVAL 99 DAY" &&
	finds schema "up --allow-drop" schema &&
	mend &&
	ch "ALTER TABLE errors_local MODIFY SETTING max_parts_in_total = 0" &&
	finds schema "inserts are paused" schema &&
	mend &&
	is_healthy schema
'

test_expect_success 'drift that no statement mends is found, and the command says what to do' '
	printf "columns: [n UInt8]\norder_by: n\n" | declare_table keyed &&
	ch "CREATE TABLE keyed_local ENGINE = MergeTree ORDER BY () AS SELECT 1 AS n" &&
	finds schema "sorting key" schema &&
	mend >out &&
	test_has "give the table a new local_table_name" out &&
	rm home/catalog/keyed.yaml
'

test_expect_success 'too many parts are found' '
	ch "CREATE TABLE crowded (n UInt64) ENGINE = MergeTree ORDER BY n" &&
	ch "SYSTEM STOP MERGES crowded" &&
	ch "INSERT INTO crowded SELECT * FROM numbers(301)
		SETTINGS max_block_size = 1, min_insert_block_size_rows = 1" &&
	finds parts "has 301 parts" parts &&
	mend &&
	test_prints 10000 snuba-settings get consume.min_batch_ms &&
	ch "SYSTEM START MERGES crowded" &&
	ch "OPTIMIZE TABLE crowded FINAL" &&
	is_healthy parts
'

# A name that would end a quoted word of the shell's, or of SQL's.
odd=$(printf '`%s`' "it's \"\$(touch pwned)\"")

test_expect_success 'a failing mutation is found, and the command ends it' '
	ch "CREATE TABLE $odd ENGINE = MergeTree ORDER BY () AS SELECT 1 AS n" &&
	ch "ALTER TABLE $odd DELETE WHERE throwIf(n = 1)" mutations_sync=0 &&
	test_eventually 30 finds parts "keeps failing" parts &&
	mend &&
	is_healthy parts &&
	! test -e pwned
'

test_expect_success 'broken parts are found, and the command drops them' '
	ch "SYSTEM STOP MERGES $odd" && ch "INSERT INTO $odd VALUES (2)" &&
	ch "SELECT path FROM system.parts WHERE active AND table LIKE \$\$it%\$\$" >paths &&
	snuba-engine stop &&
	while read -r path; do echo damage >"$path/checksums.txt"; done <paths &&
	snuba-engine start &&
	test_eventually 30 finds parts "set aside: 2" parts &&
	mend &&
	is_healthy parts &&
	! test -e pwned
'

# No replica can lag here, so ClickHouse is made to list one that does.
test_expect_success 'a replica that is behind is found' '
	lagging() {
		proxied --replace "FROM replicas" "FROM (SELECT \$\$snuba\$\$ AS database,
			\$\$t\$\$ AS table, 0 AS is_readonly, $1 AS absolute_delay)" \
			snuba-doctor --json parts >report
	} &&
	lagging 300 &&
	test_expect_code 1 lagging 301 &&
	has_found parts "is 301 s behind"
'

test_expect_success 'a full disk is found' '
	finds disk "% full" --max-disk 0 disk &&
	mend >out &&
	grep "^total " out
'

test_expect_success 'rejected messages are found for a day' '
	echo "{" | test_expect_code 1 snuba-consume --storage outcomes_raw &&
	finds quarantine "rejected lately: 1;" quarantine &&
	mend >out &&
	test_has outcomes_raw out &&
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
	SNUBA_NOW=$((now + 3600)) finds subscriptions "never run: 1 of 1" subscriptions &&
	SNUBA_NOW=$((now + 300)) mend --once &&
	SNUBA_NOW=$((now + 300)) is_healthy subscriptions
'

test_expect_success 'an overdue subscription is found, and the command mends that' '
	SNUBA_NOW=$((now + 900)) finds subscriptions "overdue: 1 of 1" subscriptions &&
	SNUBA_NOW=$((now + 900)) mend --once &&
	SNUBA_NOW=$((now + 900)) is_healthy subscriptions
'

test_expect_success 'a failing subscription is found, and the command says why' '
	ch "RENAME TABLE errors_local TO aside" &&
	{ SNUBA_NOW=$((now + 960)) snuba-subscribe run --once || :; } &&
	ch "RENAME TABLE aside TO errors_local" &&
	SNUBA_NOW=$((now + 960)) finds subscriptions "failing: 1 of 1" subscriptions &&
	mend >out &&
	grep "^failure:.*errors_local" out
'

test_expect_success 'Redis is found to be the wrong store, and so is ClickHouse' '
	use_redis &&
	finds redis "REDIS_HOST is set" --max-disk 100 &&
	examples snuba-state.7 example && sh example.1 &&
	snuba-settings set api.cache_ms 1 &&
	is_healthy redis subscriptions &&
	REDIS_HOST= finds redis "REDIS_HOST is not set" redis
'

test_expect_success 'a Redis that may evict subscriptions is found, and the command mends that' '
	redis config set maxmemory-policy allkeys-lru &&
	is_healthy redis &&
	redis config set maxmemory 100mb &&
	finds redis allkeys-lru redis &&
	mend &&
	is_healthy redis
'

test_expect_success 'so is one that is full' '
	redis config set maxmemory-policy noeviction maxmemory 100kb &&
	test_expect_code 3 snuba-settings set api.cache_ms 2 &&
	finds redis "% full" redis &&
	mend &&
	is_healthy redis &&
	snuba-settings set api.cache_ms 2
'

test_expect_success 'so is one that cannot save' '
	mkdir dump.rdb && redis bgsave &&
	test_eventually 60 finds redis "last save failed" redis &&
	rmdir dump.rdb &&
	mend &&
	test_eventually 60 is_healthy redis
'

test_expect_success 'so is one that is a replica' '
	redis replicaof 127.0.0.1 "$REDIS_PORT" &&
	finds redis "is a replica" redis &&
	mend &&
	is_healthy redis
'

test_expect_success 'a Redis that is down is found' '
	end_server "$server_pid" &&
	finds redis "$REDIS_PORT" redis subscriptions
'

test_expect_success 'each node of a cluster is examined' '
	(
		unset CLICKHOUSE_HOST CLICKHOUSE_HTTP_PORT CLICKHOUSE_USER CLICKHOUSE_PASSWORD \
			CLICKHOUSE_DATABASE REDIS_HOST &&
		use_two_shards &&
		snuba-migrate up --quiet &&
		is_healthy &&
		"$SNUBA_SOURCE/etc/examples/two-shards" stop &&
		test_expect_code 1 snuba-doctor --json >report &&
		test_prints "clickhouse clickhouse" jq -r "[.findings[].check] | join(\" \")" report
	)
'

test_done
