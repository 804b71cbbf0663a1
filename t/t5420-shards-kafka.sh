#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='topics are made as upstream makes them, and two shards ingest exactly once'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-crash.sh"
test_need_kafka

# The shards take turns to crash.
restart_clickhouse() {
	shard=$((${shard-1} % 2 + 1))
	on "cluster/shard$shard" kill_engine && use_two_shards
}

broker_lists() {
	kcat -b "$DEFAULT_BROKERS" -L >list && test "$(grep -c '^  topic ' list)" = "$1"
}

test_expect_success 'topics creates each topic once' '
	start_kafka &&
	snuba-migrate topics --partitions 2 >out &&
	snuba-migrate topics --partitions 2 --offline | sed "s/^/created /" >expected &&
	test_cmp expected out &&
	test_eventually 60 broker_lists "$(wc -l <out)" &&
	test_has "topic \"events\" with 2 partitions" list &&
	test_has "topic \"snuba-commit-log\" with 1 partitions" list &&
	test_has "topic \"ingest-sessions\"" list &&
	snuba-migrate topics >out &&
	test_must_be_empty out
'

test_expect_success 'the broker has the settings: events are stamped as they arrive' '
	echo x | kcat -b "$DEFAULT_BROKERS" -P -t events &&
	kcat -b "$DEFAULT_BROKERS" -C -t events -c 1 -J >message &&
	test_prints logappend jq -r .tstype message
'

test_expect_success 'no row is lost or doubled while consumers and shards crash' '
	use_two_shards &&
	snuba-migrate up -q &&
	eval "$(on cluster/shard1 snuba-engine env)" &&
	outcomes_tables=dist &&
	if test_have_prereq LONG; then crash_test 1000000 100 5; else crash_test 20000 4 5; fi &&
	test "$(ch "SELECT count() FROM outcomes_raw_local")" -lt "$(crash_rows)"
'

test_done
