#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='snuba-migrate can be killed anywhere, and run twice at once'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

declare_old() {
	declare_table old <<-\EOF
		local_table_name: log_local
		columns: [id UInt32, who String, size Nullable(UInt8)]
		indexes: [by_id id TYPE minmax]
		order_by: tuple()
	EOF
}

declare_new() {
	declare_table old <<-\EOF &&
		local_table_name: events_local
		columns: [id UInt64, user String, size UInt8, kind UInt8]
		indexes: [by_id id TYPE minmax]
		order_by: tuple()
		steps:
		  - {name: table, rename_table: log_local}
		  - {name: column, rename_column: {from: who, to: user}}
		  - {name: kinds, sql: ALTER TABLE events_local UPDATE kind = id % 2 WHERE 1}
	EOF
		declare_table sums <<-\EOF
			columns: [user String, n SimpleAggregateFunction(sum, UInt64)]
			views: [{select: "SELECT user, sum(id) AS n FROM events_local GROUP BY user"}]
			steps:
			  - name: backfill
			    sql: INSERT INTO sums_local SELECT user, sum(id) FROM events_local GROUP BY user
		EOF
}

# Put the database as the old catalog left it, and the new catalog in place.
before_upgrade() {
	for table in sums_mv sums_local events_local log_local snuba_state; do
		ch "DROP TABLE IF EXISTS $table SYNC" || return
	done
	rm -rf home/catalog && declare_old && snuba-migrate up -q &&
		ch "INSERT INTO log_local VALUES (1, 10, 1), (2, 10, 2), (5, 20, 3)" && declare_new
}

before_install() {
	rm -rf home/catalog && ch "DROP DATABASE IF EXISTS snuba SYNC"
}

outcome() {
	schema && ch "SELECT uniqExact(group, migration_id) FROM migrations_local" || return
	test "$1" != before_new_view || insert_batch || return
	test "$1" = before_install ||
		ch "SELECT *, (SELECT sum(n) FROM sums_local) FROM events_local ORDER BY id"
}

# kill_in_turn PREPARE STEP: kill a run after every STEPth write, and compare with a clean run.
kill_in_turn() {
	$1 && proxied --log writes snuba-migrate up -q && outcome "$1" >expected || return
	for n in $(seq 1 "$2" "$(wc -l <writes)"); do
		echo "after $(sed -n "${n}p" writes)"
		$1 && test_expect_code 137 proxied --kill-after "$n" snuba-migrate up -q &&
			snuba-migrate up -q --wait 5s && outcome "$1" >actual &&
			test_cmp expected actual || return
	done
}

test_expect_success 'a first install, killed at some statements' '
	use_engine_as_server &&
	kill_in_turn before_install 30
'

test_expect_success LONG 'a first install, killed at each statement' '
	kill_in_turn before_install 1
'

test_expect_success 'an upgrade with steps, killed at each statement' '
	kill_in_turn before_upgrade 1 &&
	cp expected upgraded &&
	test_has "5	20	3	1	8" upgraded
'

# The rows of a batch, and of its repeat after the view has changed, count once.
insert_batch() {
	ch "INSERT INTO events_local VALUES (100, 30, 0, 0)" "insert_deduplication_token=$round"
}

before_new_view() {
	round=$((${round-0} + 1))
	ch "TRUNCATE events_local" && ch "TRUNCATE sums_local" && insert_batch &&
		edit_table sums '/views/s/events_local.* GROUP/events_local WHERE id != 0 GROUP/' &&
		snuba-migrate up -q && edit_table sums "s/id != 0/id != 1/"
}

test_expect_success 'a change of view, killed at each statement' '
	kill_in_turn before_new_view 1 &&
	test_has "100	30	0	0	100" expected &&
	before_new_view &&
	test_expect_code 137 proxied --kill-after "$(grep -n "MODIFY QUERY" writes | cut -d: -f1)" \
		snuba-migrate up &&
	test_must_fail insert_batch >out &&
	test_has TOO_MANY_PARTS out &&
	test_expect_code 1 snuba-migrate check >out &&
	test_has "events_local: inserts are paused" out &&
	migrate_cleanly
'

test_expect_success 'a second run waits for the first, and then has nothing to do' '
	before_upgrade &&
	{ proxied --hold-after 6 snuba-migrate up >first.out & } &&
	test_when_finished "touch release" &&
	test_eventually 30 test -f held &&
	test_expect_code 3 snuba-migrate up --wait 0 2>err &&
	test_has "is held by process" err &&
	{ snuba-migrate up >second.out 2>second.err & } &&
	test_eventually 60 grep -q waiting second.err &&
	touch release &&
	wait $! && wait &&
	test_must_be_empty second.out &&
	outcome before_upgrade >actual &&
	test_cmp upgraded actual
'

test_expect_success 'runs that start together on an empty server all succeed' '
	before_install &&
	for i in 1 2 3; do
		{ snuba-migrate up >out$i && touch ok$i; } &
	done &&
	wait &&
	ls ok1 ok2 ok3 &&
	grep -hv "database is missing" out1 out2 out3 | sort | uniq -d >twice &&
	test_must_be_empty twice &&
	snuba-migrate check
'

test_done
