#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and they read the variables

test_description='snuba-query: input, formats and failures'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-query.sh"

by_platform="MATCH (events) SELECT count() AS n BY platform WHERE $seeded ORDER BY n DESC"
by_hour="MATCH (events) SELECT count() AS n, avg(group_id) AS g BY time WHERE $seeded ORDER BY time"
all_rows="MATCH (events) SELECT message, timestamp WHERE $seeded"
notes='MATCH (notes) SELECT id, secret ORDER BY id'

test_expect_success 'a query that is refused starts no engine' '
	test_expect_code 1 snuba-query "MATCH (events) SELECT platfrom WHERE $seeded" >out 2>err &&
	test_must_be_empty out &&
	test_has "query:1:23:" err &&
	test_has "Did you mean \"platform\"?" err &&
	test ! -e "$SNUBA_HOME/engine.lock"
'

test_expect_success 'the first query starts one, and finds empty tables' '
	test_prints platform,n snuba-query -o csv "$by_platform"
'

cat >notes.sql <<'EOF'
INSERT INTO notes_local VALUES (1, '=cmd|\'/c calc\'!A0'), (2, 'a,"b"\nc'), (3, '\x1b[2J\xc2\x9b'),
	(4, '日本語'), (5, '\xff\0'), (6, '')
EOF

test_expect_success 'set up' '
	set_up_tables && seed_events 30000 && ch - <notes.sql
'

test_expect_success 'a table, with totals' '
	cat >expect <<-\EOF &&
	platform      n
	────────  ─────
	python    20000
	go        10000
	────────  ─────
	total     30000
	EOF
	snuba-query "$by_platform TOTALS true" >actual &&
	test_cmp expect actual
'

test_expect_success 'text, files, request bodies and records give the same' '
	snuba-query "$by_platform" >expect &&
	echo "$by_platform" >q.snql &&
	snuba-query -f q.snql >actual && test_cmp expect actual &&
	snuba-query <q.snql >actual && test_cmp expect actual &&
	jq -Rc "{query: .}" q.snql | snuba-query >actual && test_cmp expect actual &&
	snql-parse q.snql | snuba-query >actual && test_cmp expect actual &&
	snql-parse q.snql | snql-plan | snuba-query >actual && test_cmp expect actual
'

test_expect_success 'json is the response of the API' '
	snuba-query -o json "$by_hour LIMIT 1" >out &&
	test_has "{\"data\":[{\"time\":\"2037-06-07T00:00:00+00:00\",\"n\":3600,\"g\":4.5}]," out &&
	jq -e ".meta[1] == {name: \"n\", type: \"UInt64\"} and .profile.rows >= 3600" out &&
	jq -e ".timing.duration_ms >= 0 and (has(\"sql\") | not)" out
'

test_expect_success 'there is no hidden limit, unless it is strict' '
	snuba-query -o jsonl "$all_rows" >out &&
	test_prints 30000 wc -l <out &&
	snuba-query "$all_rows" >out &&
	test_prints 30002 wc -l <out &&
	snuba-query --strict -o jsonl "$all_rows" >out &&
	test_prints 1000 wc -l <out
'

test_expect_success 'stored text stays text' '
	snuba-query "$notes" >table &&
	test_has "\\x1b[2J\\u009b" table &&
	test_has "RAW_BYTESTRING__ff00" table &&
	snuba-query -o csv "$notes" >csv &&
	test_has "1,$(printf "\\047")=cmd" csv &&
	snuba-query -o jsonl "$notes" | jq -c "select(.id == 2).secret" >actual &&
	test_has "\"a,\\\"b\\\"\\nc\"" actual &&
	for format in table tsv json jsonl chart
	do
		snuba-query -o $format "$notes" >out &&
		test_lacks "$(printf "\\033")" out &&
		test_lacks "$(printf "\\302\\233")" out || return 1
	done
'

test_expect_success 'a chart over time' '
	snuba-query -o chart "$by_hour" >out &&
	test_has "n  min 1,200  mean 3,333  max 3,600" out &&
	test_has "from 2037-06-07 00:00:00 UTC, in steps of 1h" out
'

test_expect_success 'a number that is grouped by labels its bar' '
	snuba-query -o chart "MATCH (events) SELECT count() AS n BY group_id WHERE $seeded" >out &&
	grep "^7  *3,000 ███" out
'

test_expect_success 'no byte depends on the time zone or the locale' '
	for format in table csv tsv jsonl chart
	do
		echo "$by_hour; $notes" >both &&
		LC_ALL=C TZ=UTC snuba-query -o $format -f both >expect &&
		LC_ALL=C.UTF-8 TZ=Asia/Kathmandu snuba-query -o $format -f both >actual &&
		test_cmp expect actual || return 1
	done
'

test_expect_success 'a column with a zone of its own is shown in UTC' '
	test_prints "{\"t\":\"2037-06-07T00:00:00+00:00\"}" snuba-query -o jsonl \
		"MATCH (events) SELECT toTimeZone(min(timestamp), '\''Asia/Tokyo'\'') AS t WHERE $seeded"
'

test_expect_success 'a refused query does not stop the next' '
	test_expect_code 1 snuba-query -o jsonl \
		"MATCH (events) SELECT toStartOfHour(platform) WHERE $seeded; $by_platform" >out 2>err &&
	test_has ILLEGAL_TYPE_OF_ARGUMENT err &&
	test_prints 2 wc -l <out
'

test_expect_success '--final counts a repeated row once' '
	ch "INSERT INTO errors_local SELECT * FROM errors_local WHERE platform = '\''go'\''" &&
	snuba-query --final --consistent -o csv "$by_platform" >out &&
	test_has go,10000 out
'

test_expect_success 'a full disk is an error' '
	test_expect_code 3 snuba-query "$by_platform" >/dev/full 2>err &&
	test_has "No space left" err &&
	test_expect_code 3 snuba-query -o csv "$all_rows" >/dev/full 2>err &&
	test_prints 1 wc -l <err
'

test_expect_success 'a closed pipe ends it quietly' '
	snuba-query -o csv "$all_rows" 2>err | head -n 1 >out &&
	test_has message,timestamp out &&
	test_must_be_empty err
'

test_expect_success '--timeout ends the query in ClickHouse too' '
	test_expect_code 3 snuba-query --timeout 300ms "MATCH (slow) SELECT count()" 2>err &&
	test_has "longer than the limit of 0.3 seconds" err &&
	test_eventually 30 slow_queries 0
'

test_expect_success 'a server that is down is a failure of the service' '
	test_expect_code 3 env CLICKHOUSE_HTTP_PORT="$(free_port)" snuba-query "$by_platform" 2>err &&
	test_has "cannot reach" err &&
	test_lacks "$CLICKHOUSE_PASSWORD" err
'

test_expect_success 'wrong usage' '
	test_expect_code 2 snuba-query MATCH "(events)" 2>err &&
	test_has "in quotes" err &&
	test_expect_code 2 snuba-query -o cvs "$by_platform" 2>err &&
	test_has "\"csv\"" err
'

test_expect_success 'the examples of the manual run' '
	sed -n "/^snuba-query /,/^.Ed/p" "$SNUBA_SOURCE/man/snuba-query.1" |
	sed -e "/^.Ed/d" -e "s/\\\\e/\\\\/" -e "s/project 9001/project 1/" >examples &&
	test_prints 6 wc -l <examples &&
	SNUBA_NOW=$(date -ud 2037-06-08 +%s) sh -e examples >out &&
	test_has "python  count()" out &&
	test "$(wc -l <week.csv)" -ge 30000
'

# libedit never frees its copies of the names of the keys that a program adds.
test_expect_success 'the prompt completes, remembers and cancels' '
	echo leak:wcsdup >libedit.supp &&
	LSAN_OPTIONS=suppressions=libedit.supp python3 "$SNUBA_SOURCE/t/prompt.py" "$seeded" &&
	test_eventually 30 slow_queries 0 &&
	test_prints 600 stat -c %a "$SNUBA_HOME/history"
'

test_done
