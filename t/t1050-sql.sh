#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='SQL parses into the same tree as SnQL, and runs on entities'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"

format() {
	printf '%s\n' "$1" | SNUBA_NOW=1700000000 snql-parse --format >out 2>err &&
		tr -s '\n ' ' ' <out | sed 's/^MATCH (t) SELECT //; s/; $/\n/'
}

grep -v -e '^#' -e '^$' "$SNUBA_SOURCE/t/lang/sql.txt" >cases
while read -r sql <&7 && read -r mark expected <&7; do
	if test "$mark" = =; then
		test_expect_success "$sql" 'test_prints "$expected" format "$sql"'
	else
		test_expect_success "$sql" 'test_expect_code 1 format "$sql" && test_has "$expected" err'
	fi
done 7<cases

test_expect_success 'a strict reader takes no SQL' '
	echo "SELECT a FROM t" | test_expect_code 1 snql-parse --strict 2>err && test_has MATCH err
'

test_expect_success 'what is used again counts towards the limit of terms' '
	list=$(seq -s, 1000) &&
	test_expect_code 1 format "SELECT f($list) x FROM t ORDER BY $(echo "$list" | sed "s/[0-9]*/x/g")" &&
	test_has "limit of 500000 terms" err &&
	test_expect_code 1 format "SELECT CASE f($list) $(seq -f "WHEN %g THEN 1" -s " " 1000) END FROM t" &&
	test_has "limit of 500000 terms" err
'

test_expect_success 'ARRAY JOIN has a limit' '
	format "SELECT a FROM t ARRAY JOIN $(seq -f a%g -s , 64)" &&
	test_expect_code 1 format "SELECT a FROM t ARRAY JOIN $(seq -f a%g -s , 65)" &&
	test_has "limit of 64" err
'

test_expect_success 'the answer is that of jq, in one process or piped' '
	"$SNUBA_SOURCE/etc/examples/events" >events && snuba-consume --storage errors events &&
	jq -rs "map(.[2]) | group_by(.platform)[] | \"\(.[0].platform),\(length)\"" events >expect &&
	echo "SELECT platform, count(*) FROM events GROUP BY 1 ORDER BY 1" >query &&
	snuba-query --project 9001 --since 2d -o csv -f query | tr -d "\r" | sed 1d >actual &&
	test_cmp expect actual &&
	snql-parse --project 9001 --since 2d query | snql-plan | snuba-query -o csv |
		tr -d "\r" | sed 1d >actual &&
	test_cmp expect actual
'

test_expect_success '* stands for the columns of an entity or a subquery' '
	snuba-query --project 9001 --since 2d -o jsonl "SELECT * FROM events LIMIT 1" >row &&
	test_prints 9001 jq .project_id row && jq -e ".title and .event_id" row &&
	snuba-query --project 9001 --since 2d -o jsonl "SELECT *, n + 1 AS m FROM
		(SELECT project_id, min(group_id) n FROM events GROUP BY 1)" >row &&
	test_prints "{\"project_id\":9001,\"n\":1,\"m\":2}" jq -c . row &&
	snuba-query --project 9001 --since 2d -o jsonl "SELECT * FROM
		(SELECT * FROM events LIMIT 1) WHERE ifNull(tags[absent], title) IS NOT NULL" >outer &&
	snuba-query --project 9001 --since 2d -o jsonl "SELECT * FROM events LIMIT 1" >row &&
	test_prints "$(jq -c keys row)" jq -c keys outer
'

test_expect_success 'a column comes before an item of its name' '
	echo "SELECT events.project_id + 1 AS group_id, group_id + 2 AS a, a + 3 AS b FROM events" |
		snql-plan -o sql --project 1 --since 1h >sql &&
	test_has "plus(plus(\`group_id\`, 2), 3)" sql
'

test_expect_success 'the examples of snuba-sql(7) run' '
	examples snuba-sql.7 sql &&
	for file in sql.2 sql.3 sql.4; do
		snuba-query --project 9001 --since 1d -o jsonl -f $file >rows && test -s rows || return
	done &&
	test ! -e sql.5
'

test_done
