#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='snuba-trim: retention, budgets, merges and the report'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-replace.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

# The clock is pinned to a Sunday far ahead, so that ClickHouse's own TTL removes nothing, and rows
# that are 7 to 13 days old share a partition.
SNUBA_NOW=$(date -u +%s -d '2090-01-01 12:00')
export SNUBA_NOW
megabytes=20
test_have_prereq LONG && megabytes=200

# add_errors COUNT AGE RETENTION [BYTES]: all are SQL, in which "number" counts the rows.
add_errors() {
	ch "INSERT INTO errors_local (project_id, event_id, offset, timestamp, retention_days, message)
		SELECT 1, generateUUIDv4(), number, $SNUBA_NOW - ($2), $3, randomString(${4-0}) FROM numbers($1)"
}

ages() {
	ch "SELECT arrayStringConcat(arraySort(groupArray(round(($SNUBA_NOW - toUInt32(timestamp)) / 86400, 1))), ' ')
		FROM errors_local"
}

# bytes [CONDITION]
bytes() {
	ch "SELECT sum(bytes_on_disk) FROM system.parts
		WHERE active AND database = 'snuba' AND table != 'snuba_state' AND ${1-1}"
}

rows() {
	ch "SELECT count() FROM $1"
}

# Run it dry, which must change nothing, and then for real, which must list the same.
trim() {
	ch "SELECT sum(rows) FROM system.parts WHERE active AND database = 'snuba'" >before &&
		snuba-trim --dry-run "$@" >dry.out &&
		ch "SELECT sum(rows) FROM system.parts WHERE active AND database = 'snuba'" >after &&
		test "$(cat after)" -le "$(cat before)" && test "$(grep -c . dry.out)" -gt 1 &&
		snuba-trim "$@" >out &&
		sed -nE '/^(expire|evict|merge) /p' dry.out >dry.steps &&
		sed -nE '/^(expire|evict|merge) /p' out >steps &&
		test_cmp dry.steps steps
}

test_expect_success 'rows go at their own retention, to the second' '
	mkdir -p home/engine.d &&
	echo "<clickhouse><query_log><table>query_log</table></query_log></clickhouse>" >home/engine.d/log.xml &&
	snuba-migrate up >/dev/null &&
	add_errors 5 "[6 * 86400, 7 * 86400 - 1, 7 * 86400, 8 * 86400, 20 * 86400][number + 1]" 7 &&
	add_errors 1 "400 * 86400" 3650 &&
	snuba-trim --dry-run >/dev/null &&
	test_prints "6 7 7 8 20 400" ages &&
	trim &&
	test_prints "6 7 400" ages &&
	test_has "expire errors_local (7,'\''2089-12-19'\''): 2 rows" steps &&
	test_prints 2 grep -c "" steps &&
	trim &&
	test_must_be_empty steps
'

test_expect_success 'the retention that counts is the one on the server' '
	use_engine_as_server &&
	ch "ALTER TABLE outcomes_raw_local MODIFY TTL timestamp + INTERVAL 50 DAY" &&
	ch "INSERT INTO outcomes_raw_local (timestamp) SELECT $SNUBA_NOW - 86400 * arrayJoin([40, 60])" &&
	trim &&
	test_prints 1 rows outcomes_raw_local &&
	test_prints 2 rows outcomes_hourly_local &&
	ch "ALTER TABLE outcomes_raw_local MODIFY TTL timestamp + INTERVAL 1 DAY WHERE org_id = 5" &&
	trim &&
	test_prints 1 rows outcomes_raw_local
'

test_expect_success 'the report has every table, the logs of ClickHouse too' '
	ch "SYSTEM FLUSH LOGS" &&
	snuba-trim >out &&
	grep "^errors_local  *3  *$(bytes "table = \$\$errors_local\$\$") " out &&
	grep "^system.query_log " out &&
	grep "^total " out &&
	snuba-trim --quiet >out &&
	test_must_be_empty out
'

test_expect_success 'a budget of a quarter leaves the newest rows whole, within one part' '
	forget errors_local outcomes_raw_local &&
	count=$((megabytes * 1000)) &&
	add_errors $count "intDiv(number, 20)" 90 "500 + intDiv(1000 * number, $count)" &&
	ch "OPTIMIZE TABLE errors_local FINAL" &&
	budget=$(($(bytes) / 4)) &&
	trim &&
	test_must_be_empty steps &&
	trim --budget $budget &&
	test $(bytes) -le $budget &&
	test $(bytes) -gt $((budget * 75 / 100)) &&
	test_prints 1 ch "SELECT max(offset) + 1 = count() AND count() % 20 = 0 FROM errors_local" &&
	test_has ": $((count - $(rows errors_local))) rows before 2090-01-01" steps &&
	trim --budget $budget &&
	test_must_be_empty steps
'

# The newer half of these rows takes nearly all of the bytes.
add_skewed() {
	forget errors_local &&
		ch "INSERT INTO errors_local (project_id, event_id, timestamp, retention_days, message)
			SELECT 1, generateUUIDv4(), $SNUBA_NOW - number, 90,
			if(number < 2000, randomString(1000), space(1000)) FROM numbers(4000)"
}

errors_fit() {
	test "$(bytes "table = 'errors_local'")" -le 1536000 && test "$(rows errors_local)" -gt 1200
}

test_expect_success 'rows that compress badly end within the budget, and as a dry run listed' '
	add_skewed &&
	trim --budget errors=1500K &&
	test_has ": $((4000 - $(rows errors_local))) rows before" steps &&
	errors_fit
'

test_expect_success 'if the cut cannot be tried, still no more goes, and later runs go on' '
	add_skewed &&
	untried() { proxied --replace "CREATE TEMPORARY" NO snuba-trim --budget errors=1500K "$@"; } &&
	untried --dry-run | grep ^evict >dry.steps &&
	test_expect_code 1 untried >out 2>err &&
	grep ^evict out | test_cmp dry.steps - &&
	test_has "the budget of 1.5 MiB for errors is still exceeded by" err &&
	test_eventually 120 untried --quiet &&
	errors_fit
'

test_expect_success 'with no room to rewrite a part it fails, and leaves no mutation waiting' '
	add_skewed &&
	test_expect_code 3 proxied --replace unreserved_space 0 snuba-trim --budget errors=1500K 2>err &&
	test_has "of free space, which the disk lacks" err &&
	test_prints 4000 rows errors_local
'

test_expect_success 'an overall budget takes the oldest of any table, but spares rollups' '
	forget errors_local outcomes_hourly_local outcomes_daily_local_v2 &&
	add_errors 2000 "number * 1000" 90 1000 &&
	ch "INSERT INTO outcomes_raw_local (timestamp, org_id, event_id)
		SELECT $SNUBA_NOW - number * 1000, number, generateUUIDv4() FROM numbers(2000)" &&
	trim --budget 1.5M &&
	test $(bytes) -le 1572864 &&
	test $(rows errors_local) -gt 500 &&
	test_prints "$(rows errors_local)" rows outcomes_raw_local &&
	test_prints 2000 rows outcomes_hourly_local &&
	test_prints 2000 rows outcomes_daily_local_v2
'

test_expect_success 'a budget for a table touches no other, and may name a rollup' '
	kept=$(rows outcomes_raw_local) &&
	half=$(($(bytes "table = \$\$outcomes_hourly_local\$\$") * 3 / 4)) &&
	snuba-trim --budget errors=600K --budget outcomes_hourly_local=$half >out &&
	test $(bytes "table = \$\$errors_local\$\$") -le 614400 &&
	test $(bytes "table = \$\$outcomes_hourly_local\$\$") -le $half &&
	test $(rows outcomes_hourly_local) -gt 0 &&
	test_prints $kept rows outcomes_raw_local
'

test_expect_success 'a budget that cannot be kept, or is mistyped, removes nothing' '
	kept=$(rows errors_local) &&
	test_expect_code 1 snuba-trim --budget 50 2>err &&
	test_has "the budget of 50 B cannot be kept" err &&
	test_expect_code 1 snuba-trim --budget errors=0 &&
	test_expect_code 2 snuba-trim --budget 50X &&
	test_expect_code 2 snuba-trim --budget errors=100K --budget erors=1G 2>err &&
	test_has "Did you mean \"errors\"" err &&
	test_expect_code 2 snuba-trim --budget group_attributes=1K &&
	test_prints $kept rows errors_local
'

test_expect_success 'flags stay while replaced rows do, and go with them' '
	unset SNUBA_NOW &&
	forget errors_local &&
	ch "SYSTEM STOP MERGES errors_local" &&
	{ events 1 3 1 && events 4 5 2 && merge 1 2 && replacement tombstone_events "event_ids: [id(1)]"; } |
		snuba-consume --storage errors &&
	flags="snuba_state FINAL WHERE NOT deleted AND key LIKE \$\$%flags%\$\$" &&
	test_expect_code 3 snuba-trim 2>err &&
	test_prints 2 rows "$flags" &&
	test_prints 2:4 groups &&
	ch "SYSTEM START MERGES errors_local" &&
	snuba-trim >out &&
	test_prints 0 rows "$flags" &&
	test_prints 5 rows errors_local &&
	test_prints 2:4 groups
'

test_done
