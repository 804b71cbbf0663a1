#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and they read the variables

test_description='snuba-api: who may do what'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-query.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"

count="MATCH (events) SELECT count() AS n WHERE $seeded"

# anonymous STATUS QUERY [CURL OPTION...]
anonymous() {
	body "$2" >request && test_wanted=$1 && shift 2 &&
		http "$test_wanted" /events/snql --data-binary @request "$@"
}

test_expect_success 'the first start makes a token that only its owner can read' '
	set_up_tables && start_api &&
	test ${#token} = 64 &&
	test_prints 600 stat -c %a "$SNUBA_HOME/api-token" &&
	test_has "$SNUBA_HOME/api-token" api.log &&
	first=$token
'

# If the port is taken, the refusal names the address just as well.
test_expect_success 'by default it listens on loopback' '
	: >default.log && { snuba-api 2>>default.log & } &&
	test_eventually 60 grep -E "listen(ing)? on (http://)?127.0.0.1:1218" default.log
	status=$? && { kill $!; wait $!; test $status = 0; }
'

test_expect_success 'every route but health wants the token' '
	for path in /events/snql /metrics/mql /query /rpc/a/v1
	do
		http 401 $path -d "{}" && replied ".error.type == \"unauthorized\"" || return 1
	done &&
	test_has "WWW-Authenticate: Bearer" headers &&
	http 401 /search_issues -X DELETE -d "{}" &&
	http 200 /health && http 200 /health_envoy &&
	ask 200 "$count"
'

test_expect_success 'nothing but the whole token will do' '
	for header in "Bearer" "Bearer ${token%?}" "Bearer ${token}0" "Basic $token" "$token"
	do
		anonymous 401 "$count" -H "Authorization: $header" || return 1
	done &&
	anonymous 200 "$count" -H "authorization: bearer $token"
'

test_expect_success 'a foreign Origin is refused, even with the token or for health' '
	for origin in http://evil.example null http://127.0.0.1:1 "$api.evil.example"
	do
		anonymous 403 "$count" --oauth2-bearer "$token" -H "Origin: $origin" &&
		http 403 /health -H "Origin: $origin" || return 1
	done &&
	http 403 /events/snql -X OPTIONS -H "Origin: http://evil.example" &&
	test_lacks Access-Control headers &&
	anonymous 200 "$count" --oauth2-bearer "$token" -H "Origin: $api"
'

test_expect_success 'on loopback, a foreign Host is refused' '
	for host in evil.example 127.0.0.1.evil.example localhost.evil.example:1218 "[::2]" localhost:x
	do
		http 403 /health -H "Host: $host" -H "Origin: http://$host" || return 1
	done &&
	for host in localhost LocalHost:9 127.0.0.1 "[::1]:1218"
	do
		http 200 /health -H "Host: $host" || return 1
	done
'

test_expect_success 'the test routes do not exist unless asked for' '
	for path in events/drop events/eventstream entities/events/insert
	do
		http 404 /tests/$path --oauth2-bearer "$token" -d "[]" || return 1
	done
'

test_expect_success 'a query cannot reach a file, or write' '
	echo private >private &&
	body "MATCH (events) SELECT file('\''$PWD/private'\'') AS f WHERE $seeded" >request &&
	http 500 /events/snql --oauth2-bearer "$token" --data-binary @request &&
	replied ".error.code == 46 and .sql == \"\"" &&
	ask 400 "$count; DROP TABLE errors_local" &&
	ch "DROP TABLE notes_local" &&
	ch "CREATE VIEW notes_local AS SELECT getSetting('\''readonly'\'') AS id" &&
	ask 200 "MATCH (notes) SELECT id" && replied ".data == [{id: 2}]"
'

test_expect_success 'the example of the manual runs' '
	sed -n "/^sed /,/^.Ed/p" "$SNUBA_SOURCE/man/snuba-api.1" |
	sed -e "/^.Ed/d" -e "s/\\\\e/\\\\/" -e "s,~/.local/share/snuba,\"\$SNUBA_HOME\"," \
		-e "s,http://127.0.0.1:1218,$api," >example &&
	no_proxy="*" sh example >reply && replied ".meta[0].name == \"status\""
'

test_expect_success '--no-auth opens the built-in datasets' '
	start_api --no-auth && test "$token" = "$first" &&
	anonymous 200 "$count" &&
	anonymous 403 "$count" -H "Origin: http://evil.example" &&
	anonymous 403 "$count" -H "Host: evil.example"
'

test_expect_success '--no-auth opens nothing else, not even through a hint' '
	for query in "(notes) SELECT id" "(notes) SELECT secrit" "STORAGE(notes) SELECT id" \
		"{ MATCH (notes) SELECT id } SELECT id" "(quarantine) SELECT count()" \
		"STORAGE(quarantine) SELECT count()"
	do
		anonymous 401 "MATCH $query" || return 1
	done &&
	anonymous 400 "MATCH (notez) SELECT id" && test_lacks notes reply &&
	http 401 /notes -X DELETE -d "{}" && http 401 /quarantine -X DELETE -d "{}" &&
	ask 200 "MATCH (notes) SELECT id AS private_name" &&
	stop_api && ch "SELECT * FROM querylog_local" >logged &&
	test_has errors_local logged && test_lacks private_name logged && test_lacks notes_local logged
'

# This one is not run unasked, since for a moment it listens on every address.
test_expect_success LONG 'off loopback any Host will do, but a browser needs the token' '
	start_api --no-auth --listen 0.0.0.0:0 &&
	anonymous 200 "$count" -H "Host: snuba-api:1218" &&
	anonymous 401 "$count" -H "Host: evil.example" -H "Origin: http://evil.example" &&
	anonymous 200 "$count" -H "Origin: $api" --oauth2-bearer "$token"
'

test_expect_success 'a token can be given, but not a short one' '
	start_api SNUBA_API_TOKEN=0123456789abcdef &&
	ask 401 "$count" &&
	anonymous 200 "$count" --oauth2-bearer 0123456789abcdef &&
	test_lacks 0123456789abcdef api.log &&
	test_expect_code 2 env SNUBA_API_TOKEN=hunter2 snuba-api --listen 127.0.0.1:0 2>err &&
	test_has "shorter than 16" err && test_lacks hunter2 err
'

test_expect_success 'no secret appears in an error, the log or the arguments' '
	start_api CLICKHOUSE_PASSWORD=wrong-horse-battery &&
	ask 500 "$count" && replied ".error.code == 516" && cp reply seen &&
	http 503 "/health?thorough=true" --oauth2-bearer "$token" &&
	cat reply "/proc/$api_pid/cmdline" >>seen &&
	stop_api && cat api.log >>seen &&
	ch "SELECT * FROM querylog_local" >>seen &&
	test_lacks wrong-horse seen && test_lacks "$token" seen && test_lacks "$CLICKHOUSE_PASSWORD" seen
'

test_done
