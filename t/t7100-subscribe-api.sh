#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154
test_description='the routes that create and delete subscriptions, and their records in Redis'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lib-subscribe.sh"
trap 'test_status=$?; kill_api; stop_started; stop_engines; (exit $test_status); die' EXIT

t0=$(date -u +%s -d 'yesterday 12:00')
count='MATCH (events) SELECT count() AS n'
sum='MATCH (metrics_counters) SELECT sum(value) AS n'

# subscribe STATUS DATASET/ENTITY QUERY [JSON [CURL_OPTION...]]: JSON changes the usual members.
subscribe() {
	status=$1 path=$2 query=$3 more=${4:-null} && shift 3 && shift $(($# > 0))
	body "$query" "$(jq -n "{project_id: 1, time_window: 120, resolution: 60} + $more")" |
		jq -c "del(.[] | nulls)" >request &&
		http "$status" "/$path/subscriptions" --data-binary @request "$@"
}

# refused TYPE DATASET/ENTITY QUERY [JSON]
refused() {
	type=$1 && shift && subscribe 400 "$@" && replied ".error.type == \"$type\""
}

test_expect_success 'setup' '
	REDIS_HOST=127.0.0.1 REDIS_PORT=$(free_port) && export REDIS_HOST REDIS_PORT &&
	start redis redis-server --bind 127.0.0.1 --port $REDIS_PORT --save "" &&
	test_eventually 30 redis ping &&
	declare_requests &&
	errors 1 $t0 $((t0 + 600)) 7 | snuba-consume --storage errors &&
	errors 2 $t0 $((t0 + 600)) 11 | snuba-consume --storage errors &&
	start_api SNUBA_NOW=$t0 --no-auth
'

test_expect_success 'a subscription is stored under upstream'\''s key, in its form' '
	subscribe 202 events/events "$count" "{organization: 3, time_window: 120.5}" &&
	replied ".subscription_id | test(\"^0/[0-9a-f]{32}$\")" &&
	id=$(jq -r .subscription_id reply) &&
	test_prints "{\"project_id\":1,\"time_window\":120,\"resolution\":60,\"query\":\"$count\",\"subscription_type\":\"snql\"}" \
		redis hget subscriptions:events:0 ${id#0/}
'

test_expect_success 'delete answers ok, also for what is gone' '
	http 202 /events/events/subscriptions/$id -X DELETE &&
	test "$(cat reply)" = ok &&
	test_prints 0 redis exists subscriptions:events:0 &&
	http 202 /events/events/subscriptions/$id -X DELETE &&
	http 400 /events/events/subscriptions/0/nonsense -X DELETE
'

test_expect_success 'bad limits and missing members' '
	for change in "time_window: 59" "time_window: 86401" "resolution: 59" "project_id: null" \
		"resolution: null" "query: null" "project_id: -1" "query: 1" "time_window: 1e300" \
		"subscription_type: \"rpc\""
	do
		refused subscription events/events "$count" "{$change}" || return 1
	done &&
	http 400 /events/events/subscriptions --data-binary "[" &&
	refused subscription events/transactions "$count" &&
	subscribe 404 events/nothing "$count" &&
	subscribe 404 nothing/events "$count"
'

test_expect_success 'each entity has upstream'\''s rules' '
	ten=$(seq -s, -f "count() AS n%g" 10) &&
	subscribe 202 events/events "MATCH (events) SELECT $ten" &&
	refused invalid_query events/events "MATCH (events) SELECT $ten BY platform" &&
	refused invalid_query events/events "$count HAVING n > 1" &&
	refused invalid_query events/events "$count ORDER BY n ASC" &&
	refused invalid_query events/events "$count WHERE timestamp > toDateTime('\''2026-01-01'\'')" &&
	refused invalid_query events/events "match (events) select count()" &&
	refused subscription events/events "MATCH { $count } SELECT n" &&
	subscribe 202 transactions/transactions "MATCH (transactions) SELECT count() AS n" &&
	refused invalid_query transactions/transactions "MATCH (transactions) SELECT count(), max(duration)" &&
	refused invalid_query metrics/metrics_counters "$sum" &&
	subscribe 202 metrics/metrics_counters "$sum BY project_id, tags[3]
		WHERE project_id = 1 AND tags[3] IN array(1, 2)" "{organization: 3}" &&
	redis hvals subscriptions:metrics_counters:0 | jq -e ".organization == 3" &&
	refused invalid_query metrics/metrics_counters "$sum BY tags[3] WHERE tags[4] = 1" "{organization: 3}"
'

test_expect_success 'every other entity that upstream allows' '
	for path in discover/discover_events discover/discover_transactions replays/replays \
		search_issues/search_issues events_analytics_platform/eap_items functions/functions
	do
		subscribe 202 $path "MATCH (${path#*/}) SELECT count() AS n" || return 1
	done &&
	for path in metrics/metrics_sets generic_metrics/generic_metrics_counters
	do
		subscribe 202 $path "MATCH (${path#*/}) SELECT count() AS n" "{organization: 3}" || return 1
	done &&
	subscribe 202 metrics/metrics_distributions "MATCH (metrics_distributions) SELECT max(value) WHERE org_id = 3" &&
	subscribe 202 outcomes/outcomes "MATCH (outcomes) SELECT sum(quantity) WHERE org_id = 3" &&
	subscribe 202 profiles/profiles "MATCH (profiles) SELECT count() WHERE organization_id = 3" &&
	SNUBA_NOW=$((t0 + 65)) snuba-subscribe run --once >out &&
	test_prints 14 results "map(.payload.entity) | unique | length" out
'

test_expect_success 'own datasets need the token' '
	own="MATCH (requests) SELECT count() AS n" &&
	subscribe 401 requests/requests "$own" "{project_id: null}" &&
	refused invalid_query events/events "MATCH (requests) SELECT hostt" &&
	test_lacks "Did you mean" reply &&
	subscribe 202 requests/requests "$own" "{project_id: null, resolution: 5, when: \"n > 1\"}" \
		--oauth2-bearer "$token" &&
	id=$(jq -r .subscription_id reply) &&
	http 401 /requests/requests/subscriptions/$id -X DELETE &&
	http 202 /requests/requests/subscriptions/$id -X DELETE --oauth2-bearer "$token"
'

# The result on standard input equals the answer to its query, for its project and window.
equals_answer() {
	tee result | jq -r "$jq_end"' ends as $e | .payload.request.query |
		(if test("-\\[") then "e." else "" end) as $e_ |
		sub("WHERE "; "WHERE \($e_)project_id = '"$1"' AND " +
			"\($e_)timestamp >= toDateTime(\u0027\($e - 120 | todate[:19])\u0027) AND " +
			"\($e_)timestamp < toDateTime(\u0027\($e | todate[:19])\u0027) AND ")' >query &&
		ask 200 "$(cat query)" &&
		jq -c "{data: (.data | sort), meta}" reply >expect &&
		jq -c ".payload.result | .data |= sort" result | test_cmp expect -
}

test_expect_success 'each result equals the answer to the same query for its window' '
	redis flushdb &&
	subscribe 202 events/events "$count WHERE platform != '\''go'\''" "{project_id: 2}" &&
	subscribe 202 events/events "MATCH (events) SELECT uniq(group_id) AS issues, max(timestamp),
		avg(group_id) AS mean BY platform, time WHERE group_id > 1" "{project_id: 2}" &&
	subscribe 202 events/events "MATCH (e: events) -[attributes]-> (g: group_attributes)
		SELECT count() AS n WHERE g.project_id = 2 AND g.group_status = 0" "{project_id: 2}" &&
	SNUBA_NOW=$((t0 + 185)) snuba-subscribe run --once >out &&
	test_prints 9 results length out &&
	while read -r line; do
		printf "%s\n" "$line" | equals_answer 2 || return 1
	done <out
'

test_expect_success 'old records run, and one that cannot be read affects no other' '
	redis flushdb &&
	redis hset subscriptions:events:7 $(printf %032d 1) "{\"project_id\": 1, \"time_window\": 60.0,
		\"resolution\": 60.0, \"query\": \"$count\", \"tenant_ids\": {\"organization_id\": 5}}" \
		$(printf %032d 2) "{\"project_id\": 1}" &&
	test_expect_code 1 env SNUBA_NOW=$((t0 + 65)) snuba-subscribe run --once >out 2>err &&
	test_has "7/$(printf %032d 2): its record cannot be read: \"time_window\" is missing" err &&
	test_prints "[9,5]" jq -c ".payload | [.result.data[0].n, .request.tenant_ids.organization_id]" out
'

test_expect_success 'run does not take over an entity that has rpc records' '
	redis hdel subscriptions:events:7 $(printf %032d 2) &&
	redis hset subscriptions:eap_items:0 $(printf %032d 3) "{\"project_id\": 1, \"time_window\": 60,
		\"resolution\": 60, \"time_series_request\": \"\", \"subscription_type\": \"rpc\"}" &&
	test_expect_code 1 snuba-subscribe run --entity events --entity eap_items >out 2>err &&
	test_must_be_empty out &&
	test_has "not taking over \"eap_items\": it has 1 subscription of the type \"rpc\"" err &&
	test_expect_code 1 env SNUBA_NOW=$((t0 + 125)) snuba-subscribe run --once >out 2>err &&
	test_has "not taking over" err &&
	test_prints events jq -r .payload.entity out
'

test_expect_success 'the API ends well' 'stop_api'

test_done
