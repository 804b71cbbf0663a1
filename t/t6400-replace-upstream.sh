#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='upstream and snuba-replace leave the same rows, and honour the same flags'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-replace.sh"
test_need_kafka
if test -z "${SNUBA_TEST_UPSTREAM-}"; then
	skip_all='skipped: SNUBA_TEST_UPSTREAM is not set'
	test_done
fi

# The other side has the database "theirs", and Redis's database 2.
theirs="env CLICKHOUSE_DATABASE=theirs REDIS_DB=2 LOG_LEVEL=warning"

# Send standard input to upstream's replacer, and wait until it is done.
upstream_replaces() {
	tee -a sent | produce event-replacements &&
		test_eventually 600 has_committed event-replacements snuba-replacers "$(wc -l <sent)"
}

dump() {
	ch "SELECT * FROM $1.errors_local FINAL ORDER BY event_id FORMAT JSONEachRow"
}

# upstream_groups LIMIT: a new limit keeps its cache from answering.
upstream_groups() {
	jq -n --rawfile query "$(query_file)" --arg limit "$1" '{query: "\($query) LIMIT \($limit)"
		| gsub("\\s+"; " "), tenant_ids: {referrer: "test", organization_id: 1}}' |
		curl --silent --fail --noproxy '*' --header 'Content-Type: application/json' \
			--data-binary @- "http://127.0.0.1:$port/events/snql" >reply && as_groups reply
}

test_expect_success 'set up' '
	start_kafka &&
	create_topic event-replacements &&
	prepare_for_upstream &&
	export ${for_upstream% *} REDIS_HOST=127.0.0.1 &&
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	$theirs snuba-migrate up >/dev/null &&
	ch "SYSTEM STOP MERGES" &&
	port=$(free_port) &&
	start api $theirs "$SNUBA_TEST_UPSTREAM" api --bind 127.0.0.1:$port &&
	start replacer $theirs "$SNUBA_TEST_UPSTREAM" replacer --storage errors \
		--auto-offset-reset earliest --no-strict-offset-reset
'

# Upstream garbles a tag that occurs twice, so none does here.
test_expect_success 'the same events and replacements leave the same rows, deleted ones too' '
	"$SNUBA_SOURCE/t/replace-model.py" 1 60 --print >messages &&
	jq -c "select(.[1] == \"insert\") | .[2].data.tags |= unique_by(.[0])" messages |
		snuba-consume --storage errors &&
	ch "INSERT INTO theirs.errors_local SELECT * FROM errors_local" &&
	grep -v "\"insert\"" messages >replacements &&
	snuba-replace replacements &&
	upstream_replaces <replacements &&
	dump snuba >ours &&
	dump theirs >upstream &&
	test_cmp upstream ours &&
	test $(grep -c "\"deleted\":1" ours) -gt 20 &&
	test $(grep -c "\"deleted\":0" ours) -gt 20
'

restock() {
	ch "TRUNCATE TABLE theirs.errors_local" && redis-cli -p "$REDIS_PORT" flushall &&
		{ events 1 3 1 && events 4 5 2 && events 6 6 3; } | snuba-consume --storage errors
}

test_expect_success 'its API honours our flags' '
	export CLICKHOUSE_DATABASE=theirs REDIS_DB=2 &&
	restock &&
	test_eventually 120 upstream_groups 10 &&
	merge 1 2 | snuba-replace &&
	test_prints "2:5 3:1" upstream_groups 11 &&
	replacement tombstone_events "event_ids: [id(1)]" | snuba-replace &&
	test_prints "2:4 3:1" upstream_groups 12
'

test_expect_success 'we honour its flags' '
	restock &&
	merge 1 2 | upstream_replaces &&
	test_prints "2:5 3:1" groups &&
	replacement end_unmerge "previous_group_id: 2, new_group_id: 4, hashes: [id(2)], datetime: tomorrow" |
		upstream_replaces &&
	test_prints "2:3 3:1 4:2" groups &&
	replacement exclude_groups "group_ids: [3]" | upstream_replaces &&
	test_prints "2:3 4:2" groups 
'

test_expect_success 'stop upstream, with its workers' '
	signal api TERM && signal replacer TERM &&
	{ finish api; finish replacer; true; }
'

test_done
