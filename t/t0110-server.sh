#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='the tools on a server: settings, TLS, time zones and failing over'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"

day="timestamp >= toDateTime('2100-01-01T00:00:00') AND timestamp < toDateTime('2100-01-02T00:00:00')"
query="MATCH (outcomes_raw) SELECT timestamp, time, toStartOfDay(timestamp), toDate(timestamp),
	toHour(timestamp), toString(timestamp), toString(toDateTime(org_id))
	WHERE org_id = 1 AND $day ORDER BY timestamp ASC"
rollups="MATCH (outcomes) SELECT sum(times_seen) BY timestamp WHERE org_id = 1 AND $day
	ORDER BY timestamp ASC;
	MATCH STORAGE(outcomes_daily) SELECT sum(times_seen) BY timestamp WHERE org_id = 1 AND $day"

answer() {
	snuba-query -o csv "$@" "$query"
}

# fails STATUS TEXT NAME=VALUE...: a query with these settings fails so, and shows no password.
fails() {
	status=$1 text=$2 && shift 2
	test_expect_code "$status" env "$@" snuba-query "$query" 2>err &&
		test_has "$text" err && test_lacks hunter2 err && test_lacks "$CLICKHOUSE_PASSWORD" err
}

typed_answers() {
	snuba-query -o json "$query; $rollups" >typed && jq -c '.meta, .data' typed
}

# One row just outside the day of the query, and two just inside.
load() {
	use_engine_as_server && snuba-migrate up >/dev/null &&
		snuba-engine stop && snuba-engine start && # tables that are loaded take the server's zone
		ch "INSERT INTO outcomes_raw_local (org_id, timestamp)
			VALUES (1, 4102444799), (1, 4102444800), (1, 4102531199)"
}

# replicas PORT...: from here on the tools take these for replicas of one shard.
replicas() {
	export SNUBA_CLUSTERS=clusters.yaml
	printf 'version: v1\nclusters:\n  - name: c\n    replicated: true\n    shards:\n      - [%s]\n' \
		"$(printf '"127.0.0.1:%s",' "$@")" >clusters.yaml
}

test_expect_success 'the zone of the server or the tool changes no byte of an answer' '
	(
		SNUBA_HOME=$PWD/elsewhere &&
		export SNUBA_ENGINE_TIMEZONE=Asia/Kathmandu &&
		load &&
		test_prints Asia/Kathmandu ch "SELECT serverTimezone()" &&
		export TZ=America/St_Johns &&
		typed_answers >zoned
	) &&
	load &&
	answer >expect &&
	test_prints 3 grep -c "" expect &&
	typed_answers >actual &&
	test_cmp actual zoned
'

test_expect_success 'tables that were sorted by the zone of such a server are still read right' '
	(
		SNUBA_HOME=$PWD/elsewhere &&
		use_engine_as_server &&
		ch "DROP TABLE errors_local" &&
		snuba-migrate plan --offline | sed -n "/^CREATE TABLE.* .\\?errors_local/,/;\$/p" | ch - &&
		for third in 0 1 2; do
			ch "INSERT INTO errors_local (project_id, event_id, timestamp, retention_days)
				SELECT 1, reinterpretAsUUID(MD5(toString(number))), 4102444800 + number * 60, 90
				FROM numbers(1440) WHERE number % 3 = $third OR number % 5 = 0" || exit
		done &&
		snuba-query --final -o json "MATCH (events) SELECT count() AS n, min(timestamp) AS first
			WHERE project_id = 1 AND $day" >out &&
		test_prints "1440 2100-01-01T00:00:00+00:00" jq -r ".data[0] | \"\(.n) \(.first)\"" out &&
		snuba-engine stop
	)
'

test_expect_success 'wrong settings are named' '
	fails 3 "refuses the user \"writer\" or its password" CLICKHOUSE_PASSWORD=hunter2 &&
	fails 3 "snuba-migrate up" CLICKHOUSE_DATABASE=absent &&
	dead=$(free_port) &&
	fails 3 "cannot reach ClickHouse at 127.0.0.1:$dead" CLICKHOUSE_HTTP_PORT=$dead &&
	fails 2 "not a bare host" CLICKHOUSE_HOST=http://me:hunter2@127.0.0.1:$dead &&
	fails 2 "not a bare host" CLICKHOUSE_HOST=127.0.0.1:$dead &&
	fails 2 "not true or false" CLICKHOUSE_VERIFY=perhaps &&
	fails 3 CLICKHOUSE_SECURE CLICKHOUSE_SECURE=1
'

test_expect_success 'a proxy for the web is not used' '
	http_proxy=http://127.0.0.1:$dead no_proxy= NO_PROXY= answer >actual &&
	test_cmp expect actual
'

test_expect_success 'another web server is not taken for ClickHouse' '
	web=$(free_port) &&
	printf "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n" >page &&
	start_server $web socat TCP-LISTEN:$web,bind=127.0.0.1,reuseaddr,fork SYSTEM:"cat page; cat >/dev/null" &&
	fails 3 "HTTP status 200" CLICKHOUSE_HTTP_PORT=$web
'

test_expect_success 'TLS verifies the certificate and its name, unless told not to' '
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test \
		-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null &&
	tls=$(free_port) &&
	start_server $tls socat \
		OPENSSL-LISTEN:$tls,bind=127.0.0.1,reuseaddr,fork,cert=cert.pem,key=key.pem,verify=0 \
		TCP:127.0.0.1:$CLICKHOUSE_HTTP_PORT &&
	(
		export CLICKHOUSE_HTTP_PORT=$tls CLICKHOUSE_SECURE=true &&
		fails 3 "cannot trust" &&
		fails 3 "cannot trust" CLICKHOUSE_CA_CERTS=cert.pem CLICKHOUSE_HOST=localhost &&
		fails 3 "cannot trust" CLICKHOUSE_CA_CERTS=absent.pem &&
		CLICKHOUSE_CA_CERTS=cert.pem answer >actual &&
		test_cmp expect actual &&
		CLICKHOUSE_VERIFY=false answer >actual &&
		test_cmp expect actual
	)
'

test_expect_success 'a query fails over from replicas that are down or hang up' '
	ch "CREATE VIEW outcomes_raw_dist AS SELECT * FROM outcomes_raw_local" &&
	rude=$(free_port) &&
	start_server $rude socat TCP-LISTEN:$rude,bind=127.0.0.1,reuseaddr,fork SYSTEM:"head -n 1 >>rude.log" &&
	replicas $dead $rude $CLICKHOUSE_HTTP_PORT &&
	answer >actual &&
	test_cmp expect actual &&
	test_has POST rude.log &&
	replicas $dead $rude &&
	fails 3 "no whole answer from ClickHouse at 127.0.0.1:$rude"
'

test_expect_success 'queries take turns among replicas, but consistent ones stay on the first' '
	second=$(free_port) &&
	start_server $second socat -r second.log TCP-LISTEN:$second,bind=127.0.0.1,reuseaddr,fork \
		TCP:127.0.0.1:$CLICKHOUSE_HTTP_PORT &&
	replicas $CLICKHOUSE_HTTP_PORT $second &&
	printf "%s;\n" "$query" "$query" "$query" "$query" >queries &&
	snuba-query --consistent -f queries >/dev/null &&
	test_lacks POST second.log &&
	snuba-query -f queries >/dev/null &&
	test_prints 2 grep -ac "FROM .\?outcomes_raw" second.log
'

test_done
