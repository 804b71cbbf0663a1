#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and they read the variables

test_description='snuba-api: slow queries, limits, and clients and servers that leave'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-query.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"

count="MATCH (events) SELECT count() AS n WHERE $seeded"
endless='MATCH (slow) SELECT count() AS n'

# behind FILE QUERY [JSON]: ask in the background; the client's process is then $client.
behind() {
	curl --silent --noproxy '*' --oauth2-bearer "$token" --output "$1" \
		--data-binary "$(body "$2" "${3-}")" "$api/events/snql" &
	client=$!
}

test_expect_success 'set up' '
	set_up_tables && seed_events 100 &&
	start_api SNUBA_API_TIMEOUT_MS=3600000 SNUBA_API_QUEUE_MS=1 SNUBA_API_MAX_QUERIES=2 \
		SNUBA_API_MAX_REFERRER_QUERIES=1
'

test_expect_success 'past the limit of a referrer, only its queries are refused' '
	behind out "$endless" "{\"referrer\": \"greedy\"}" && first=$client &&
	test_eventually 60 slow_queries 1 &&
	ask 429 "$count" "{\"referrer\": \"greedy\"}" &&
	replied ".error.type == \"rate-limited\" and has(\"timing\")" &&
	replied ".quota_allowance.summary | .is_rejected and (.is_successful | not) and
		.rejected_by.policy == \"ReferrerGuardRailPolicy\" and
		.rejected_by.rejection_threshold == 1" &&
	ask 200 "$count" "{\"referrer\": \"modest\"}"
'

test_expect_success 'past the overall limit, all are refused, but health answers' '
	behind out "$endless LIMIT 7" &&
	test_eventually 60 slow_queries 2 &&
	ask 429 "$count LIMIT 7" && replied ".error.message | test(\"limit of 2 \")" &&
	http 200 "/health?thorough=true"
'

test_expect_success 'a query ends when its client leaves, and makes room' '
	kill $first $client &&
	test_eventually 60 slow_queries 0 &&
	ask 200 "$count LIMIT 7"
'

test_expect_success 'a query waits for its turn, and identical ones share a run' '
	start_api SNUBA_API_MAX_QUERIES=1 SNUBA_API_QUEUE_MS=3600000 SNUBA_API_CACHE_MS=3600000 \
		SNUBA_API_TIMEOUT_MS=3600000 &&
	behind out "$endless" && first=$client &&
	test_eventually 60 slow_queries 1 &&
	clients= &&
	for i in 1 2 3 4
	do
		behind out$i "$count" "{\"debug\": true}" && clients="$clients $client" || return 1
	done &&
	sleep 0.3 && test ! -e out1 &&
	kill $first && wait $clients &&
	jq -s . out1 out2 out3 out4 >reply &&
	replied "all(.data == [{n: 100}])" &&
	replied "map(.stats | select(.is_duplicate or .cache_hit)) | length == 3"
'

test_expect_success 'SIGTERM refuses new connections, and lets a running query finish' '
	behind last "MATCH (slow) SELECT n LIMIT 40" &&
	test_eventually 60 slow_queries 1 &&
	stop_api && wait $client &&
	jq -e ".data | length == 40" last &&
	! http 200 /health
'

test_expect_success 'a query that takes too long is ended' '
	start_api SNUBA_API_TIMEOUT_MS=300 &&
	ask 500 "$endless" && replied ".error | .type == \"clickhouse\" and .code == 159" &&
	test_eventually 60 slow_queries 0
'

test_expect_success 'it outlives its engine, amid rude clients' '
	unset CLICKHOUSE_HOST CLICKHOUSE_HTTP_PORT CLICKHOUSE_USER CLICKHOUSE_PASSWORD &&
	ch "DROP TABLE slow_local" && rm "$SNUBA_HOME/catalog/own.yaml" &&
	start_api --no-auth &&
	python3 "$SNUBA_SOURCE/t/perf/api-clients.py" "$api" "$seeded" --clients 40 --seconds 2 \
		--midway "kill -9 $(engine_pid)" &&
	test_eventually 60 ask 200 "$count" &&
	stop_api
'

test_done
