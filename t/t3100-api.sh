#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and they read the variables

test_description='snuba-api: routes, responses and errors'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-query.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"

count="MATCH (events) SELECT count() AS n WHERE $seeded"
rows="MATCH (events) SELECT message WHERE $seeded"
wide="MATCH (events) SELECT repeat(message, 90) AS m WHERE $seeded ORDER BY timestamp ASC LIMIT 10000"

test_expect_success 'set up' '
	set_up_tables && seed_events 12000 &&
	start_api SNUBA_API_CACHE_MS=3600000 --no-auth
'

test_expect_success 'a result has all that Sentry reads' '
	ask 200 "MATCH (events) SELECT multiply(avg(group_id), 2) AS g BY platform WHERE $seeded
		ORDER BY platform ASC TOTALS True" &&
	test_has "\"data\":[{\"platform\":\"go\",\"g\":9.0},{\"platform\":\"python\",\"g\":9.0}]" reply &&
	replied ".meta == [{name: \"platform\", type: \"LowCardinality(String)\"},
		{name: \"g\", type: \"Float64\"}] and .totals == {platform: \"\", g: 9}" &&
	replied "keys == [\"data\", \"meta\", \"profile\", \"quota_allowance\", \"timing\",
		\"totals\", \"trace_output\"]" &&
	replied ".profile.rows == 12000 and .quota_allowance.summary.is_successful" &&
	replied ".timing | keys == [\"duration_ms\", \"marks_ms\", \"tags\", \"timestamp\"]" &&
	test_has "Content-Type: application/json" headers
'

test_expect_success 'with no rows, meta still has the types' '
	ask 200 "$rows AND group_id = 77" &&
	replied ".data == [] and .meta == [{name: \"message\", type: \"String\"}]"
'

test_expect_success 'LIMIT has a default and a maximum' '
	ask 200 "$rows" && replied ".data | length == 1000" &&
	ask 400 "$rows LIMIT 10001" && replied ".error.type == \"invalid_query\""
'

test_expect_success 'debug adds the SQL, and a dry run gives only that' '
	body "$count" "{\"debug\": true}" |
		http 200 /events/snql --referer tests --data-binary @- &&
	replied ".data == [{n: 12000}] and .experiments == {} and (.sql | test(\"errors_local\"))" &&
	replied ".stats | .referrer == \"tests\" and .result_rows == 1" &&
	ask 200 "$count" "{\"dry_run\": true}" &&
	replied ".data == [] and .meta == [] and (.sql | test(\"^SELECT\"))"
'

test_expect_success 'a result is cached, but not for a consistent query' '
	seed_events 5 &&
	ask 200 "$count" "{\"debug\": true}" &&
	replied ".data == [{n: 12000}] and .stats.cache_hit == 1" &&
	ask 200 "$count" "{\"consistent\": true}" &&
	replied ".data == [{n: 12005}]"
'

test_expect_success '/query takes its dataset from the body' '
	body "$count" | http 200 /query --data-binary @- &&
	body "$count" "{\"dataset\": \"nope\"}" | http 404 /query --data-binary @- &&
	replied ".error.type == \"dataset\""
'

test_expect_success 'bad requests' '
	http 400 /events/snql -d "not json" && replied ".error.type == \"json\"" &&
	http 400 /events/snql -d "[]" && replied ".error.type == \"schema\"" &&
	http 400 /events/snql -X POST && replied ".error.type == \"json\"" &&
	ask 400 "$count" "{\"colour\": 1}" &&
	replied ".error | .type == \"schema\" and has(\"path\") and has(\"schema\")" &&
	ask 400 "MATCH (events) SELECT count()" && replied ".error.type == \"invalid_query\"" &&
	ask 400 "MATCH (events) SELECT platfrom WHERE $seeded" &&
	replied ".error.message | test(\"^line 1, column 23: .*Did you mean\")" &&
	body "$count" | http 404 /nope/snql --data-binary @- &&
	http 404 /nope && http 404 /events/snql/more -d "{}" &&
	http 405 /events/snql && test_has "Allow: POST" headers
'

test_expect_success 'errors of ClickHouse carry its code' '
	ask 400 "MATCH (events) SELECT toStartOfHour(platform) AS h WHERE $seeded" &&
	replied ".error | .type == \"clickhouse\" and .code == 43" &&
	replied "has(\"timing\") and has(\"quota_allowance\") and has(\"sql\") and has(\"stats\")"
'

test_expect_success 'an error after the first rows is still an error' '
	ask 500 "MATCH (slow) SELECT intDiv(1, minus(n, 8)) AS x" &&
	replied ".error.code == 153 and (has(\"data\") | not)"
'

test_expect_success 'a body that is too large is refused, and the limit named' '
	head -c 9000000 /dev/zero >large &&
	for header in Expect:100-continue Expect: Transfer-Encoding:chunked
	do
		http 400 /events/snql -H $header --data-binary @large &&
		replied ".error.message | test(\"limit of 4194304 bytes\")" || return 1
	done &&
	http 400 /events/snql -H "Content-Length: 99999999999" -d x
'

test_expect_success 'a list of 50,000 ids and 5,000 alternatives are answered' '
	echo "$count AND group_id IN tuple($(seq -s , 9 50008))" >in.snql &&
	echo "$count AND ($(seq -f "group_id = %g" -s " OR " 9 5008))" >or.snql &&
	for file in in.snql or.snql
	do
		jq -R "{query: .}" $file | http 200 /events/snql --data-binary @- &&
		replied ".data == [{n: 1200}]" || return 1
	done
'

test_expect_success 'connections are kept alive, also after an error' '
	curl -s --noproxy "*" -w "%{http_code} %{num_connects}\n" -d "$(body "$count")" \
		-o a "$api/events/snql" -o b "$api/nope/snql" -o c "$api/query" >actual &&
	printf "200 1\n404 0\n200 0\n" >expect &&
	test_cmp expect actual
'

test_expect_success 'a reply too large for memory is whole, plain or in zstd' '
	ask 200 "$wide" && test "$(wc -c <reply)" -gt 9000000 &&
	jq -c ".data[5000:]" reply >expect &&
	http 200 /events/snql --data-binary @request -H "Accept-Encoding: gzip, zstd" &&
	test_has "Content-Encoding: zstd" headers &&
	zstd -dc reply | jq -c ".data[5000:]" >actual &&
	cmp expect actual
'

test_expect_success 'zstd is only for those who accept it, and for larger replies' '
	body "$rows" >request &&
	http 200 /events/snql --data-binary @request -H "Accept-Encoding: gzip, zstd;q=0" &&
	test_lacks Content-Encoding headers &&
	body "$count" | http 200 /events/snql --data-binary @- -H "Accept-Encoding: zstd" &&
	test_lacks Content-Encoding headers
'

test_expect_success '/rpc says that it is not served, in protobuf' '
	http 501 /rpc/EndpointTimeSeries/v1 -d x &&
	test_prints " 08 f5 03 12" od -An -tx1 -N4 reply &&
	test "$(od -An -tu1 -j4 -N1 reply)" -eq $(($(wc -c <reply) - 5)) &&
	test_has "does not serve /rpc" reply
'

issues="MATCH (search_issues) SELECT count() AS n WHERE project_id = 1
	AND timestamp >= toDateTime('2037-06-07') AND timestamp < toDateTime('2037-07-07')"

test_expect_success 'a delete is carried out, and no cached answer outlives it' '
	ch "INSERT INTO search_issues_local_v2
		(project_id, group_id, occurrence_id, client_timestamp, receive_timestamp, retention_days)
		SELECT 1, number % 2, generateUUIDv4(number), 2128000000, 2128000000, 90 FROM numbers(5)" &&
	ask 200 "$issues" && replied ".data == [{n: 5}]" &&
	http 200 /search_issues -X DELETE \
		-d "{\"query\": {\"columns\": {\"project_id\": [1], \"group_id\": [0]}}}" &&
	replied ".data == {search_issues_local_v2: {data: [{rows_to_delete: 3}]}}" &&
	ask 200 "$issues" && replied ".data == [{n: 2}]" &&
	http 400 /search_issues -X DELETE -d "{\"query\": 1}" &&
	http 400 /search_issues -X DELETE -d "{" &&
	http 404 /nope -X DELETE -d "{}"
'

test_expect_success 'health is thorough only when asked' '
	http 200 /health && replied ". == {status: \"ok\"}" &&
	http 200 /health_envoy && replied ". == {}" &&
	http 200 "/health?thorough=true" &&
	ch "DROP TABLE transactions_local" &&
	test_eventually 30 http 503 "/health?thorough=true" &&
	test_lacks transactions_local reply &&
	test_has "no table transactions_local" api.log &&
	http 200 /health && http 200 "/health?thorough=false"
'

test_expect_success 'the query log has every kind of outcome' '
	ask 200 "$count" "{\"tenant_ids\": {\"referrer\": \"last\"}}" &&
	stop_api &&
	snuba-query -o csv "MATCH (querylog) SELECT min(1) AS x BY status ORDER BY status" >actual &&
	printf "%s\n" status,x error,1 invalid-request,1 success,1 >expect &&
	test_cmp expect actual &&
	ch "SELECT * FROM querylog_local WHERE referrer = '\''last'\'' FORMAT JSONEachRow" >reply &&
	replied ".dataset == \"events\" and .projects == [1] and (.request_body | fromjson | has(\"query\"))" &&
	replied ".[\"clickhouse_queries.cache_hit\"] == [0] and
		.[\"clickhouse_queries.clickhouse_table\"] == [\"errors_local\"]"
'

test_expect_success 'the query log waits out a pause of inserts' '
	ch "ALTER TABLE querylog_local MODIFY SETTING max_parts_in_total = 0" &&
	start_api && ask 200 "$count" "{\"referrer\": \"paused\"}" &&
	test_eventually 60 grep "cannot log queries for now: ClickHouse error 252" api.log &&
	ask 200 "$count" "{\"referrer\": \"paused\"}" &&
	ch "ALTER TABLE querylog_local RESET SETTING max_parts_in_total" &&
	stop_api &&
	test_prints 2 ch "SELECT count() FROM querylog_local WHERE referrer = '\''paused'\''"
'

test_expect_success 'with no ClickHouse it starts, and says so to each query' '
	start_api CLICKHOUSE_HTTP_PORT="$(free_port)" &&
	ask 500 "$count" && replied ".error | .type == \"clickhouse\" and .code == 279" &&
	http 503 "/health?thorough=true"
'

test_expect_success 'a port that is taken, or a bad address or setting, is named' '
	test_expect_code 3 snuba-api --listen "${api#http://}" 2>err &&
	test_has "Address already in use" err &&
	test_expect_code 2 snuba-api --listen 1218 2>err &&
	test_has "HOST:PORT" err &&
	test_expect_code 2 env SNUBA_API_MAX_QUERIES=0 snuba-api --listen 127.0.0.1:0 2>err &&
	test_has SNUBA_API_MAX_QUERIES err &&
	stop_api
'

test_done
