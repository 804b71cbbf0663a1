#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and they read the variables

test_description='snuba-api --test-routes'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-query.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"

# event NUMBER GROUP
event() {
	jq -nc --arg id "$(printf %032d "$1")" --argjson group "$2" --argjson now "$(date +%s)" '
		[2, "insert", {event_id: $id, group_id: $group, project_id: 1, organization_id: 1,
			platform: "go", message: "m", primary_hash: $id, retention_days: 90,
			datetime: ($now - 60 | strftime("%Y-%m-%dT%H:%M:%S.000000Z")),
			data: {received: ($now - 60)}}, {}]'
}

# groups JSON: the groups of the stored events are these.
groups() {
	ask 200 "MATCH (events) SELECT group_id WHERE project_id = 1 AND
		timestamp >= toDateTime('2020-01-01') AND timestamp < toDateTime('2100-01-01')" &&
		replied "[.data[].group_id] | sort == $1"
}

test_expect_success 'set up' '
	set_up_tables && start_api SNUBA_API_CACHE_MS=3600000 --no-auth --test-routes && groups []
'

test_expect_success 'an event is stored before the reply' '
	event 1 10 | http 200 /tests/events/eventstream --data-binary @- &&
	test "$(cat reply)" = ok &&
	groups [10]
'

test_expect_success 'so are an array of them, and an upload' '
	{ event 2 20 && event 3 30; } | jq -s . |
		http 200 /tests/entities/events/insert --data-binary @- &&
	event 4 40 >a && event 5 50 | jq -c ".[2].message = (\"x\" * 70000)" >b &&
	http 200 /tests/entities/events/insert_bytes -F a=@a -F b=@b &&
	groups "[10, 20, 30, 40, 50]"
'

test_expect_success 'a replacement is applied before the reply' '
	jq -nc --arg now "$(date -u +%FT%T.000000Z)" \
		"[2, \"end_delete_groups\", {project_id: 1, group_ids: [10], datetime: \$now}]" |
		http 200 /tests/events/eventstream --data-binary @- &&
	groups "[20, 30, 40, 50]"
'

test_expect_success 'with a bad message, nothing is stored' '
	{ event 6 60 && echo "[2, \"insert\", {}]"; } | jq -s . |
		http 400 /tests/entities/events/insert --data-binary @- &&
	http 400 /tests/entities/events/insert -d "{}" &&
	http 400 /tests/entities/events/insert -H "Content-Type: multipart/form-data" -d x &&
	http 400 /tests/entities/discover/insert -d "[]" &&
	http 404 /tests/nope/eventstream -d "[]" &&
	groups "[20, 30, 40, 50]"
'

test_expect_success 'a drop empties the tables and forgets the flags' '
	http 200 /tests/events/drop -X POST && groups [] &&
	event 1 10 | http 200 /tests/events/eventstream --data-binary @- &&
	groups [10]
'

test_expect_success 'an insert waits out a pause' '
	ch "ALTER TABLE errors_local MODIFY SETTING max_parts_in_total = 0" &&
	{ sleep 0.5 && ch "ALTER TABLE errors_local RESET SETTING max_parts_in_total" & } &&
	event 2 20 | http 200 /tests/events/eventstream --data-binary @- &&
	wait $! && groups "[10, 20]"
'

test_expect_success 'each dataset that Sentry drops can be dropped' '
	for dataset in discover transactions outcomes metrics generic_metrics search_issues replays \
		groupedmessage group_attributes functions events_analytics_platform spans
	do
		http 200 /tests/$dataset/drop -X POST || return 1
	done &&
	http 404 /tests/nope/drop -X POST
'

test_expect_success 'without --no-auth they want the token' '
	start_api --test-routes &&
	http 401 /tests/events/drop -X POST &&
	http 200 /tests/events/drop -X POST --oauth2-bearer "$token" &&
	stop_api
'

test_done
