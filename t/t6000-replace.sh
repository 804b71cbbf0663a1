#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='snuba-replace on files, and how queries honour its flags'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-replace.sh"

test_expect_success 'a file of events and replacements is applied in order, with nothing started' '
	{ events 1 3 1 && events 4 5 2 && merge 1 2 && events 6 6 3 && delete_group 2 && events 7 8 4; } |
		snuba-consume --storage errors &&
	ch "SYSTEM STOP MERGES errors_local" &&
	test_prints "3:1 4:2" groups &&
	snql-plan "$(query_file)" >early.plan
'

test_expect_success '--dry-run prints SQL that does the job, and changes nothing' '
	ch "SELECT count() FROM snuba_state, errors_local" >before &&
	merge 4 5 | snuba-replace --dry-run >sql &&
	test_has "-- end_merge in project 1: 2 rows" sql &&
	ch "SELECT count() FROM snuba_state, errors_local" >after &&
	test_cmp before after &&
	ch - <sql &&
	test_prints 2 ch "SELECT count() FROM errors_local FINAL WHERE group_id = 5"
'

test_expect_success 'a plan made before a replacement honours it, by leaving groups out' '
	merge 4 5 | snuba-replace &&
	test_prints "3:1 5:2" groups &&
	snuba-query -o tsv -f early.plan >planned &&
	snuba-query -o tsv -f "$(query_file)" >direct &&
	test_cmp direct planned &&
	ch "SELECT field FROM snuba_state FINAL WHERE NOT deleted AND key LIKE \$\$%flags%\$\$" >flags &&
	test_has stale:4 flags &&
	test_lacks final flags
'

test_expect_success 'an event that was received after the replacement stays, and is seen' '
	{ events 10 11 6 && events 12 13 6 | jq -c ".[2].data.received = 4000000000"; } |
		snuba-consume --storage errors &&
	delete_group 6 | snuba-replace &&
	test_prints "3:1 5:2 6:2" groups
'

test_expect_success 'an excluded group stays hidden under FINAL, and after a trim' '
	replacement exclude_groups "group_ids: [6]" | snuba-replace &&
	test_prints "3:1 5:2" groups --final &&
	ch "SYSTEM START MERGES errors_local" &&
	snuba-trim --quiet &&
	test_prints "3:1 5:2" groups &&
	test_prints hidden:6 ch "SELECT field FROM snuba_state FINAL WHERE NOT deleted AND key LIKE \$\$%flags%\$\$" &&
	ch "SYSTEM STOP MERGES errors_local"
'

test_expect_success 'tombstone_events and replace_group set a flag, which outlasts 12 hours' '
	replacement tombstone_events "event_ids: [id(7)], old_primary_hash: false, to_timestamp: null" |
		snuba-replace &&
	replacement replace_group "event_ids: [id(6)], new_group_id: 5" | snuba-replace &&
	test_prints "5:2" groups &&
	(export SNUBA_NOW=$(($(date +%s) + 50000)) && test_prints "5:2" groups)
'

test_expect_success 'a zone offset in a bound is applied' '
	midnight=$(date -u +%F)T00:00:00 &&
	replacement tombstone_events "event_ids: [id(8)], from_timestamp: \"$midnight-01:00\"" |
		snuba-replace --dry-run >out &&
	test_has ": 0 rows" out &&
	replacement tombstone_events "event_ids: [id(8)], from_timestamp: \"$midnight+01:00\"" |
		snuba-replace --dry-run >out &&
	test_has ": 1 row" out
'

test_expect_success 'deleting a tag that occurs twice keeps keys and values aligned' '
	events 20 20 7 | jq -c ".[2].data.tags = [[\"a\", \"1\"], [\"a\", \"2\"], [\"b\", \"3\"],
		[\"transaction\", \"/\"], [\"x\\u0027); --\", \"4\"]]" | snuba-consume --storage errors &&
	for tag in a transaction "x\\u0027); --"; do
		replacement end_delete_tag "tag: \"$tag\", datetime: tomorrow"
	done | snuba-replace &&
	test_prints b=3: ch "SELECT arrayStringConcat(arrayMap((k, v) -> k || \$\$=\$\$ || v, tags.key,
		tags.value)) || \$\$:\$\$ || transaction_name FROM errors_local FINAL WHERE group_id = 7"
'

test_expect_success 'a hash that is no UUID means its MD5' '
	events 21 21 7 | jq -c ".[2].primary_hash = \"odd\"" | snuba-consume --storage errors &&
	replacement end_unmerge "previous_group_id: 7, new_group_id: 8, hashes: [\"odd\"],
		datetime: tomorrow" | snuba-replace &&
	test_prints "5:2 7:1 8:1" groups
'

test_expect_success 'a merge that Sentry sends twice is applied once' '
	twice="previous_group_ids: [7], new_group_id: 9, datetime: tomorrow, transaction_id: \"t\"" &&
	{ replacement end_merge "$twice" && merge 8 7 && replacement end_merge "$twice"; } |
		snuba-replace &&
	test_prints "5:2 7:1 9:1" groups
'

test_expect_success 'faulty messages go to the quarantine, and the others are applied' '
	{
		printf "\357\273\277" && replacement start_merge "" && echo &&
		replacement end_fold "" &&
		echo "[3, \"end_merge\", {}]" &&
		replacement end_merge "previous_group_ids: [5], datetime: tomorrow" &&
		replacement end_delete_groups "group_ids: [\"5) OR (1\"], datetime: tomorrow" &&
		replacement tombstone_events "event_ids: [\"x\"]" &&
		delete_group 5 | cut -c 1-50 &&
		replacement end_delete_groups "group_ids: [], datetime: tomorrow" &&
		replacement tombstone_events "event_ids: []" &&
		delete_group 9
	} | sed "s/\$/\r/" >mixed &&
	test_expect_code 1 snuba-replace mixed 2>err &&
	test_has "mixed:3: unknown type of replacement \"end_fold\"" err &&
	test_has "mixed:4: expected a replacement" err &&
	test_has "mixed:5: end_merge lacks \"new_group_id\"" err &&
	test_has "mixed:6: \"group_ids\" of end_delete_groups" err &&
	test_has "mixed:7: \"event_ids\" of tombstone_events: expected a UUID" err &&
	test_has "6 of 10 messages went to the quarantine" err &&
	test_prints "5:2 7:1" groups &&
	ch "SELECT payload FROM quarantine_local ORDER BY offset LIMIT 1" >kept &&
	replacement end_fold "" >expect &&
	test_cmp expect kept
'

test_expect_success 'a long list of events is one statement' '
	replacement tombstone_events "event_ids: [id(range(20; 30000))]" | snuba-replace &&
	test_prints "5:2" groups
'

test_expect_success 'the pause of a migration is waited out, on the quarantine too' '
	events 40 41 40 | snuba-consume --storage errors &&
	{ replacement end_fold "" && merge 40 41; } >paused &&
	for table in quarantine_local errors_local; do
		ch "TRUNCATE quarantine_local" &&
			ch "ALTER TABLE $table MODIFY SETTING max_parts_in_total = 0" &&
			start $table snuba-replace paused &&
			test_eventually 60 grep -q "error 252.*trying again" $table.err &&
			ch "ALTER TABLE $table RESET SETTING max_parts_in_total" &&
			test_expect_code 1 finish $table &&
			test_prints 1 ch "SELECT count() FROM quarantine_local" &&
			{ replacement end_fold "" && merge 41 42; } >paused || return
	done &&
	test_prints "5:2 42:2" groups &&
	delete_group 42 | snuba-replace
'

test_expect_success 'rows that an unfinished snuba-insert put in an emptied group show after its repeat' '
	events 43 45 42 | snuba-consume --storage errors --emit batches >batches &&
	test_expect_code 2 snuba-insert batches absent &&
	snuba-insert batches &&
	test_prints "5:2 42:3" groups &&
	delete_group 42 | snuba-replace
'

test_expect_success 'a tool that is set to the other state store stops' '
	use_redis &&
	test_expect_code 2 groups 2>err &&
	test_has "keeps its state in ClickHouse" err &&
	delete_group 5 >last &&
	test_expect_code 2 snuba-replace last
'

test_expect_success 'in Redis, flags have the keys of upstream, and never expire' '
	forget errors_local snuba_state &&
	{ events 1 2 1 && events 3 4 2; } | snuba-consume --storage errors &&
	{ delete_group 1 && replacement tombstone_events "event_ids: [id(3)]"; } | snuba-replace &&
	test_prints 1 redis zrange project_exclude_groups:errors:1 0 -1 &&
	test_prints -1 redis ttl project_exclude_groups:errors:1 &&
	test_prints -1 redis ttl project_needs_final:errors:1 &&
	test_prints tombstone_events redis get project_needs_final:errors:1-type &&
	test_prints 2:1 groups
'

test_expect_success 'without Redis, a query shows no deleted row, and nothing is replaced' '
	end_server $server_pid &&
	test_prints 2:1 groups &&
	delete_group 2 >last &&
	test_expect_code 3 snuba-replace last 2>err &&
	test_has "Redis at 127.0.0.1" err &&
	test_prints 2:1 groups
'

test_expect_success 'only errors takes replacements' '
	test_expect_code 2 snuba-replace --storage transactions </dev/null 2>err &&
	test_has "takes no replacements" err
'

test_done
