#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='queries on Scuba tables'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lib-scuba.sh"

export SNUBA_NOW=1767225720 # two minutes into 2026

test_expect_success 'setup' '
	for name in nginx caddy pino github journal; do load $name "$samples/$name.jsonl" || return; done &&
	printf "{\"time_local\":\"%s/2026:00:00:00 +0000\"}\n" 01/Apr 28/Feb 02/Mar | load months &&
	load words <<-\EOF &&
	{"name":"Zoë","id":7,"began":"2026-01-01T00:00:59.5Z","ended":"2026-01-01 00:01:30"}
	EOF
	load mixed <<-\EOF &&
	{"n":1,"status":200,"ms":1,"ok":true,"tags":["a","b"],"v":[1]}
	{"n":2,"status":"200","ms":2.5,"ok":false,"tags":[],"v":[2.5]}
	{"n":3,"status":"503","ms":"10","ok":"true","tags":["b"]}
	{"n":4,"status":500,"ms":"nan"}
	{"n":5,"status":"-"}
	EOF
	load sampled --weight-field rate <<-\EOF
	{"k":"a","x":1,"rate":3}
	{"k":"a","x":5}
	{"k":"b","x":2,"rate":4}
	{"k":"b","rate":10}
	EOF
'

# Each case is a query, and after "=>" its answer.
while IFS= read -r case; do
	query=${case%% => *} answer=${case#* => }
	export query answer
	test_expect_success "$query" 'answers "$query" "$answer"' </dev/null
done <<'EOF'
SELECT avg(request_time), sum(body_bytes_sent) FROM nginx WHERE status >= 500 => 9.75,1590.0
SELECT min(upstream_response_time), max(upstream_response_time), max(request) FROM nginx => 9.500,10.000,POST /a HTTP/1.1
SELECT body_bytes_sent FROM nginx ORDER BY body_bytes_sent => 90; 612; 1500
SELECT remote_addr FROM nginx GROUP BY 1 HAVING max(request_time) > 9.6 => 192.0.2.2
SELECT status, count() FROM nginx GROUP BY status HAVING status > 200 ORDER BY status => 500,1; 502,1
SELECT count() FROM nginx WHERE status IN (200, 500) AND 499 < status => 1
SELECT bucket(time_local, '1m'), count() FROM nginx GROUP BY 1 ORDER BY 1 => 2026-01-01T00:00:00+00:00,2; 2026-01-01T00:01:00+00:00,1
SELECT count() FROM nginx WHERE time >= now() - INTERVAL 90 SECOND AND timestamp < '2026-01-01 00:01' => 1
SELECT p50(request_time), percentile(request_time, 75) FROM nginx => 9.5,9.75
SELECT sum(CASE WHEN status >= 501 THEN request_time WHEN request LIKE 'x' THEN 1 ELSE 0 END) FROM nginx => 10.0
SELECT min(time_local), max(time_local) FROM months => 28/Feb/2026:00:00:00 +0000,01/Apr/2026:00:00:00 +0000
SELECT time_local FROM months WHERE time_local > '28/Feb/2026:00:00:00 +0000' GROUP BY 1 ORDER BY 1 => 02/Mar/2026:00:00:00 +0000; 01/Apr/2026:00:00:00 +0000
SELECT bucket(body_bytes_sent, 1000), count() FROM nginx GROUP BY 1 ORDER BY 1 => 0,2; 1000,1
MATCH (nginx) SELECT count() BY time ORDER BY time ASC GRANULARITY 60 => 2026-01-01T00:00:00+00:00,2; 2026-01-01T00:01:00+00:00,1
MATCH (nginx) SELECT count() BY time => 2026-01-01T00:00:00+00:00,3
MATCH (pino) SELECT count() BY time WHERE time >= toDateTime('2026-01-01T00:01:00') GRANULARITY 60 => 2026-01-01T00:01:00+00:00,1
SELECT time FROM pino WHERE time > 1767225600007 => 1767225660000
SELECT time, toMinute(time) FROM pino GROUP BY time ORDER BY time => 1767225600007,0; 1767225660000,1
SELECT req.id, err.type FROM pino WHERE res.statusCode LIKE '5%' => req-2,Error
SELECT count() FROM pino WHERE level = '30' OR level = 'info' => 1
SELECT request.uri FROM caddy WHERE "request.headers.User-Agent" LIKE 'curl%' => /
MATCH (caddy) SELECT request.headers[Accept], request.tls.resumed WHERE status = 200 => ["*/*"],false
SELECT length(payload.commits), JSONExtractString(payload.commits[2], 'sha') FROM github WHERE public AND type = 'PushEvent' => 2,b2
SELECT toYear(payload.issue.created_at) FROM github WHERE payload.issue.created_at < now() => 2025
SELECT count() FROM journal WHERE PRIORITY <= 4 AND MESSAGE IS NOT NULL => 1
SELECT count() FROM journal WHERE MESSAGE LIKE 'Started%' => 1
SELECT status, count() FROM mixed GROUP BY status ORDER BY status => 200,2; 500,1; 503,1; -,1
SELECT count() FROM mixed WHERE status >= 500 => 2
SELECT count() FROM mixed WHERE status = 200 AND status = '200' => 2
SELECT sum(ms), avg(ms), min(ms), max(ms), count(ms) FROM mixed => 13.5,4.5,1.0,10.0,4
SELECT n FROM mixed WHERE ms IS NULL => 5
SELECT coalesce(ms, 0) + 1, ifNull(ok, 'none') FROM mixed WHERE n IN (3, 5) ORDER BY n => 11.0,true; 1.0,none
SELECT n FROM mixed WHERE ok = true ORDER BY n => 1; 3
SELECT tags FROM mixed ORDER BY n LIMIT 1 OFFSET 3 => null
SELECT count(tags), countIf(tags IS NULL), countIf(has(tags, 'b')), sum(arraySum(v)) FROM mixed => 3,2,2,3.5
SELECT arrayJoin(tags) AS tag, count() FROM mixed GROUP BY tag ORDER BY tag => a,1; b,2
MATCH (mixed) SELECT count() BY tags ARRAY JOIN tags WHERE tags != 'a' => b,2
SELECT status AS s, n AS status FROM mixed WHERE s = '-' AND n = 5 => -,5
SELECT max(c) FROM (SELECT status, count() AS c FROM mixed GROUP BY status) => 2
SELECT n FROM (SELECT * FROM mixed) WHERE n > 4 => 5
SELECT count(), samples(), count(x), countIf(x > 1), sum(x), avg(x) FROM sampled => 18,4,8,5,16,2.0
SELECT k, count(*), sumIf(x, x < 5), avgIf(x, x > 0) FROM sampled GROUP BY k ORDER BY count(*) DESC => b,14,8,2.0; a,4,3,2.0
SELECT median(x), p25(x), quantileExact(0.9)(x), quantiles(0, 1)(x) FROM sampled => 2.0,1.0,5,[1.0,5.0]
SELECT count(), countIf(x > 0) FROM sampled WHERE k = 'c' => 0,0
SELECT row_weight() FROM sampled WHERE x IS NULL => 10
SELECT histogram(x, 2), histogram(x, 9) FILTER (WHERE x = 5), histogram(x, 2) FILTER (WHERE x > 5) FROM sampled => [[1.0,3.0,7.0],[3.0,5.0,1.0]],[[5.0,5.0,1.0]],[]
WITH a AS (SELECT * FROM sampled WHERE k = 'a') SELECT COUNT(*), SUM(x) FILTER (WHERE x < 5) FROM a => 4,3
SELECT n * 100 AS status FROM mixed WHERE status = 500 => 400
SELECT n AS ms FROM mixed WHERE ms = 10 => 3
SELECT max(n) AS ms, sum(ms), round(max(n)) + 1 AS a, a + 1 FROM mixed HAVING abs(a) > 0 => 5,13.5,6,7
SELECT bucket(time, '1h') AS time, count() FROM nginx WHERE time >= '2026-01-01 00:01' GROUP BY 1 => 2026-01-01T00:00:00+00:00,1
SELECT mixed.n FROM mixed WHERE ok IS NOT TRUE AND n IS DISTINCT FROM 4 ORDER BY ms NULLS FIRST => 5; 2
SELECT max(time_local) - min(time_local), countIf(time_local > 1772409600) FROM months => 2764800.0,1
SELECT time_local + INTERVAL 1 DAY, time_local - DATE '2026-02-27' FROM months ORDER BY 1 LIMIT 1 => 2026-03-01T00:00:00+00:00,86400
SELECT count() FROM months GROUP BY toDate(time_local) IN ('2026-02-28', '2026-03-02') HAVING max(time_local) < '2026-03-03' => 2
SELECT argMax(status, request_time), argMin(status, body_bytes_sent) FROM nginx => 502,502
SELECT argMax(toMonth(time_local), time_local) FROM months => 4
SELECT sum(coalesce(x, 0.5)), max(greatest(x, 1.5)), max(x::Int32) FROM sampled => 21.0,5.0,5
SELECT n FROM mixed WHERE (n, status) IN ((1, '200'), (5, '-'), (2, 'x')) ORDER BY n => 1; 5
SELECT length(name), upper(name), substr(name, 3), length(lower(name)) FROM words => 3,ZOË,ë,3
MATCH (words) SELECT length(name) => 4
SELECT avg(t), max(t) FROM (SELECT request_time AS t FROM nginx LIMIT 9) WHERE t > 1 => 9.75,10.000
SELECT toMonth(t) FROM (SELECT time_local t FROM months LIMIT 9) WHERE t > '2026-03-01' ORDER BY t => 3; 4
SELECT * FROM (SELECT * FROM months ORDER BY time_local DESC LIMIT 2) ORDER BY time_local => 02/Mar/2026:00:00:00 +0000; 01/Apr/2026:00:00:00 +0000
SELECT sum(x) AS x FROM (SELECT * FROM sampled LIMIT 9) WHERE x > 1 => 7
MATCH { MATCH (nginx) SELECT count() AS n BY time GRANULARITY 3600 } SELECT n WHERE time < toDateTime('2026-01-01T00:00:01') => 3
SELECT ended - began, now() - ended, now() - ended < INTERVAL 1 MINUTE FROM words => 30.5,30,1
SELECT coalesce(name, id), coalesce(name, 0), sum(substr(began, 1, 4)), lpad(id, 2, '0') FROM words GROUP BY name, id => Zoë,0.0,2026.0,07
SELECT count() FROM months WHERE time_local >= '2026-03' AND time_local < '2026-3-9 9:00' => 1
SELECT CASE WHEN n < 5 THEN 0 ELSE 'x' END, split_part(status, '0', 1) FROM mixed WHERE n > 3 ORDER BY 1 => 0,5; x,-
DESCRIBE sampled => k,string,100.0; rate,integer,94.4444; x,integer,44.4444
EOF

test_expect_success 'rows show each value in the type in which it was logged' '
	snuba-query -o jsonl "SELECT status FROM mixed WHERE n < 3 ORDER BY n" >out &&
	test_prints "[200,\"200\"]" jq -sc "map(.status)" out
'

test_expect_success '* shows hundreds of keys' '
	jq -nc "range(2) as \$i | [range(300) | {key: \"k\\(.)\", value: [., \"v\", [.]][(. + \$i) % 3]}] |
		from_entries + {ts: (1767225600 + \$i)}" >wide.jsonl && load wide wide.jsonl &&
	snuba-query -o jsonl "SELECT * FROM wide ORDER BY ts" >out &&
	test_prints "$(jq -Sc . wide.jsonl)" jq -Sc . out
'

test_expect_success 'an unknown key or table has a place and a suggestion' '
	refuses "SELECT count() FROM nginx WHERE staus = 1" "query:1:33: table \"nginx\" has no key" &&
	test_has "Did you mean \"status\"?" err &&
	refuses "SELECT request.tls FROM caddy" "such as \"request.tls.resumed\"" &&
	refuses "SELECT count() FROM ngnix" "Did you mean \"nginx\"?" &&
	refuses "SELECT count() FROM nginx WHERE time > '\''noon'\''" "not a time" &&
	refuses "SELECT count() FROM nginx WHERE time_local > '\''yesterday'\''" "not a time" &&
	refuses "SELECT k, x, count() FROM sampled GROUP BY k" "1:11: \"x\" is neither grouped" &&
	refuses "SELECT k FROM sampled WHERE count() > 1" "Move the condition to HAVING" &&
	refuses "SELECT x FROM sampled WHERE k = \"a\"" "A string takes single ones" &&
	refuses "SELECT file(request) FROM nginx" "no function \"file\""
'

test_expect_success '--since and --interval apply' '
	test_prints "2026-01-01T00:00:30+00:00,1; 2026-01-01T00:01:00+00:00,1" \
		rows --since 90s --interval 30s "SELECT time, count() FROM nginx GROUP BY 1 ORDER BY 1"
'

test_expect_success 'a plan is made with no server, and gets its types when it runs' '
	echo "SELECT sum(x) FROM later" >q && test_expect_code 1 snql-plan q &&
	snql-parse q | snql-plan --table later >plan &&
	echo "{\"x\":1}" | load later && test_prints 1 rows -f plan &&
	echo "{\"x\":\"0.5\"}" | load later && test_prints 1.5 rows -f plan &&
	snql-plan q >again && has_lines 1 again &&
	snql-plan -o sql q >sql && test_prints 1.5 ch "$(cat sql)"
'

test_expect_success 'SHOW TABLES and DESCRIBE cover entities too' '
	echo "SHOW TABLES" | snql-parse | snuba-query -o csv >out &&
	test_has nginx,table,3 out && test_has events,entity, out &&
	snuba-query -o csv "DESCRIBE events" >out && test_has project_id,UInt64 out &&
	snuba-query -o csv "DESCRIBE pino" >out &&
	test_has "req.id,\"integer, string\",100" out && test_has "time,integer (time)" out
'

test_expect_success 'DROP TABLE leaves nothing behind, and spares entities' '
	snuba-trim --quiet --table later --max-age 1h &&
	snuba-query "DROP TABLE later; DROP TABLE IF EXISTS later" &&
	test_prints 0 ch "SELECT count() FROM system.tables WHERE name LIKE '\''%later%'\''" &&
	refuses "DROP TABLE later" "there is no" &&
	test_expect_code 1 snuba-query -f plan &&
	refuses "DROP TABLE IF EXISTS events" "no Scuba table" &&
	echo "{\"y\":1}" | load later && answers "DESCRIBE later" y,integer,100.0 &&
	snuba-trim --table later >out && test_has "keep everything" out &&
	snuba-migrate check
'

test_expect_success 'the API reads a table, but only for a client with the token' '
	start_api --no-auth &&
	ask 200 "MATCH (nginx) SELECT count() AS n WHERE status >= 500" && replied ".data == [{n: 2}]" &&
	http 401 /events/snql --data-binary @request &&
	ask 400 "MATCH (nginx) SELECT staus" && replied ".error.message | test(\"staus\")" &&
	body "MATCH (ngnix) SELECT count()" >request && http 400 /events/snql --data-binary @request &&
	test_lacks nginx reply &&
	stop_api
'

# libedit never frees its copies of the names of the keys that a program adds.
test_expect_success 'the prompt completes tables and keys' '
	echo leak:wcsdup >libedit.supp &&
	LSAN_OPTIONS=suppressions=libedit.supp python3 "$SNUBA_SOURCE/t/prompt.py" --tables
'

test_expect_success 'a subscription reads its window' '
	SNUBA_NOW=1767225600 snuba-subscribe add --window 1m --resolution 1m \
		"MATCH (nginx) SELECT sum(body_bytes_sent) AS n WHERE status >= 500" >id &&
	SNUBA_NOW=1767225900 snuba-subscribe run --once >out &&
	test_prints 1590 jq -s "map(.payload.result.data[0].n) | add" out
'

test_done
