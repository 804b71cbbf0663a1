#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests
test_description='the time to clear a backlog of small replacements, beside upstream

It needs the workload generator in SNUBA_SHARED.  SNUBA_TEST_UPSTREAM adds upstream, and
SNUBA_TEST_EVENTS and SNUBA_TEST_REPLACEMENTS change the sizes.'
SNUBA_SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
. "$SNUBA_SOURCE/t/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
test_need_kafka
test_need_shared
test -n "${SNUBA_TEST_UPSTREAM-}" && test_set_prereq UPSTREAM

: "${SNUBA_TEST_EVENTS:=20000}" "${SNUBA_TEST_REPLACEMENTS:=1000}"

# One replacement for each of some groups of up to 20 events, in all the kinds that name rows.
backlog() {
	ch "SELECT project_id, group_id, any(event_id) AS event, any(primary_hash) AS hash
		FROM errors_local GROUP BY ALL HAVING count() <= 20 ORDER BY cityHash64(group_id)
		LIMIT $SNUBA_TEST_REPLACEMENTS FORMAT JSONEachRow" | jq -c '
		{project_id, datetime: (now | strftime("%Y-%m-%dT%H:%M:%S.000000Z"))} as $all |
		(.group_id + 5000) as $new_group_id |
		[["end_merge", {previous_group_ids: [.group_id], $new_group_id}],
		 ["end_delete_groups", {group_ids: [.group_id]}],
		 ["end_unmerge", {previous_group_id: .group_id, hashes: [.hash | gsub("-"; "")], $new_group_id}],
		 ["tombstone_events", {event_ids: [.event]}],
		 ["replace_group", {event_ids: [.event], $new_group_id}]][.group_id % 5] |
		[2, .[0], $all + .[1]]'
}

# race NAME COMMAND...: the clock starts once it has joined its group and dealt with one message.
race() {
	name=$1 && shift
	export CLICKHOUSE_DATABASE="$name" &&
		snuba-migrate up >/dev/null &&
		ch "INSERT INTO errors_local SELECT * FROM snuba.errors_local" &&
		ch "OPTIMIZE TABLE errors_local FINAL" &&
		create_topic "$name" &&
		start "$name" "$@" --storage errors --consumer-group "$name" --replacements-topic "$name" \
			--auto-offset-reset earliest --no-strict-offset-reset &&
		delete_group 0 | produce "$name" &&
		test_eventually 300 has_committed "$name" "$name" 1 &&
		began=$(date +%s%3N) &&
		produce "$name" <backlog &&
		until has_committed "$name" "$name" $(($(wc -l <backlog) + 1)); do
			signal "$name" 0 && sleep 0.25 || return
		done &&
		echo "# $name: $(wc -l <backlog) replacements in $(($(date +%s%3N) - began)) ms" >&5 &&
		finish "$name" TERM &&
		ch "SELECT * FROM errors_local FINAL ORDER BY event_id" | cksum >"$name.rows"
}

test_expect_success 'set up' '
	start_kafka &&
	prepare_for_upstream &&
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	"$SNUBA_SHARED/ingest/workload.py" errors --count "$SNUBA_TEST_EVENTS" |
		snuba-consume --storage errors &&
	backlog >backlog
'

test_expect_success 'ours' '
	race ours snuba-replace
'

test_expect_success UPSTREAM 'upstream, which leaves the same rows' '
	race upstream env $for_upstream "$SNUBA_TEST_UPSTREAM" replacer &&
	test_cmp ours.rows upstream.rows
'

test_done
