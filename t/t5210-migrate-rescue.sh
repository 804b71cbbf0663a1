#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='what snuba-migrate leaves half done: pauses and backfills'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

# Make a view of outcomes differ from the catalog, to the same effect.
bend_view() {
	ch "SELECT create_table_query FROM system.tables WHERE name = '$1' FORMAT TSVRaw" |
		sed "s/ GROUP BY / WHERE org_id != 999&/" >bent.sql &&
		ch "DROP VIEW $1" && ch - <bent.sql
}

test_expect_success 'a consumer ends the pause of a run that died, and each row counts once' '
	use_engine_as_server && snuba-migrate up -q &&
	view=$(ch "SELECT name FROM system.tables
		WHERE create_table_query LIKE \$\$% TO snuba.outcomes_hourly_local %\$\$") &&
	ch "ALTER TABLE outcomes_raw_local MODIFY SETTING max_parts_in_total = 777" &&
	bend_view $view && proxied --log writes snuba-migrate up -q &&
	first=$(grep -n "max_parts_in_total = 0" writes | cut -d: -f1) &&
	last=$(grep -n "^ALTER.*max_parts_in_total = 777" writes | cut -d: -f1) &&
	for n in $(seq $first $last); do
		bend_view $view &&
		test_expect_code 137 proxied --kill-after $n snuba-migrate up -q &&
		outcomes $n $n | snuba-consume --storage outcomes_raw --patience 60s &&
		has_outcomes $first $n &&
		migrate_cleanly || return
	done &&
	ch "SHOW CREATE outcomes_raw_local" >out &&
	test_has "max_parts_in_total = 777" out
'

test_expect_success 'but not the pause of a run that lives' '
	forget && bend_view $view &&
	{ proxied --hold-after $((last - 2)) snuba-migrate up -q & } && migration=$! &&
	test_when_finished "touch release && wait && rm release held" &&
	test_eventually 60 test -f held &&
	outcomes 1 5 >five && start load snuba-consume --storage outcomes_raw --patience 60s five &&
	test_eventually 60 grep -q 252 load.err &&
	test_expect_code 1 snuba-migrate check >out &&
	test_has "inserts are paused" out &&
	touch release && wait $migration && finish load &&
	has_outcomes 1 5 &&
	snuba-migrate check
'

test_expect_success 'a backfill goes in many blocks, and after a kill in none twice' '
	declare_table filled <<-\EOF &&
	columns: [n UInt64, half UInt64 DEFAULT intDiv(n, 2), twice UInt64 MATERIALIZED n * 2]
	steps:
	  - name: fill
	    sql: insert into `filled_local` (n) SELECT number FROM numbers(300) ORDER BY rand()
	      SETTINGS max_block_size = 100, min_insert_block_size_rows = 100
	EOF
	proxied --log writes snuba-migrate up -q &&
	test_prints 3 grep -c "^INSERT INTO *.filled_local" writes &&
	for n in $(grep -n "^INSERT INTO *.filled_local\|DROP PART" writes | cut -d: -f1); do
		ch "DROP TABLE filled_local SYNC" && ch "DROP TABLE snuba_state SYNC" &&
		test_expect_code 137 proxied --kill-after $n snuba-migrate up -q &&
		snuba-migrate up -q &&
		test_prints "300	300	22350	89700" \
			ch "SELECT count(), uniqExact(n), sum(half), sum(twice) FROM filled_local" || return
	done &&
	ch "SHOW TABLES LIKE \$\$snuba_step%\$\$" >out &&
	test_must_be_empty out
'

test_done
