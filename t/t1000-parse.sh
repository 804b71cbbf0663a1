#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='snql-parse: input, records, options and diagnostics'
. "$(dirname "$0")/test-lib.sh"

# field FILTER [OPTION...]: jq's answer for each record of standard input.
field() {
	filter=$1 && shift && snql-parse "$@" >records && jq -c "$filter" records
}

test_expect_success 'a record holds the tree and its positions' '
	echo "MATCH (events) SELECT uniq(user) AS n" >q.snql &&
	test_prints "[\"query\",1,\"events\",{\"column\":\"user\",\"at\":[27,4]}]" \
		field "[.record, .version, .query.from.entity, .query.select[0].expr.args[0]]" q.snql
'

test_expect_success 'an error has its file, line, column, caret and hint' '
	printf "MATCH (a) SELECT b;\n\nMATCH (events)\nSELECT title WEHRE x = 1" >q.snql &&
	cat >expect <<-\EOF &&
	snql-parse: q.snql:4:14: expected a clause or the end of the query, found "WEHRE"
	  SELECT title WEHRE x = 1
	               ^~~~~
	hint: Did you mean "WHERE"?
	EOF
	test_expect_code 1 snql-parse q.snql >out 2>err &&
	test_cmp expect err &&
	test "$(wc -l <out)" = 1
'

test_expect_success 'every bad query is reported, and the good ones still come out' '
	cat >q.snql <<-\EOF &&
	MATCH (é) SELECT a; MATCH (events) SELECT , title;
	{"query": "MATCH (one) SELECT a", "datset": "x"}
	{"query": "MATCH (cut
	{"query": "MATCH (two) SELECT a"}
	{"query": "MATCH (events) select a"}
	MATCH (three) SELECT a
	EOF
	test_expect_code 1 snql-parse q.snql >out 2>err &&
	test_prints "two three" sh -c "jq -r .query.from.entity out | xargs" &&
	test_has "q.snql:1:8: expected the name of an entity" err &&
	test_has "q.snql:1:43: expected an expression" err &&
	test_has "Did you mean \"dataset\"?" err &&
	test_has "q.snql:3:" err &&
	test_has "q.snql:5: query:1:16: strict syntax spells this \"SELECT\"" err
'

cat >clean.snql <<'EOF'
-- it's the first; of three
MATCH (a) SELECT 'x;
y' AS s, plus(1,
  2), tags[it's;];
MATCH {
MATCH (b) SELECT c /* ; */ }
SELECT c
match (d) select e
EOF

test_expect_success 'queries end at a semicolon or the next MATCH, but not within quotes' '
	snql-parse --format clean.snql >clean &&
	test_prints "\"x;\\ny\"
null
null" field ".query.select[0].expr.string" clean.snql
'

test_expect_success 'CRLF and a byte order mark change nothing' '
	{ printf "\357\273\277" && sed "s/\$/\r/" clean.snql; } >windows.snql &&
	snql-parse --format windows.snql >out &&
	test_cmp clean out
'

test_expect_success 'another encoding is named as the cause' '
	iconv -t UTF-16 clean.snql >wide.snql &&
	test_expect_code 1 snql-parse wide.snql 2>err &&
	test_has "the text is not UTF-8" err
'

test_expect_success 'records pass through jq and snql-parse unharmed' '
	echo "MATCH (e) SELECT f(9223372036854775809, 1.0, -3) AS n" | snql-parse --since 1h >records &&
	jq -S . records | snql-parse >out &&
	test_cmp records out
'

test_expect_success 'a record of another version is refused' '
	jq -c ".version = 2" records >future &&
	test_expect_code 1 snql-parse future 2>err &&
	test_has "reads records of version 1" err
'

test_expect_success 'only strict queries and request bodies get a LIMIT' '
	echo "MATCH { MATCH (e) SELECT a } SELECT a" >q.snql &&
	test_prints "[null,null]" field "[.query.limit, .query.from.query.limit]" q.snql &&
	test_prints "[1000,null]" field "[.query.limit, .query.from.query.limit]" --strict q.snql &&
	jq -R "{query: ., turbo: true}" q.snql | test_prints "[1000,true]" field "[.query.limit, .turbo]" &&
	echo "MATCH (e) SELECT a LIMIT 10001" >q.snql &&
	snql-parse q.snql >records &&
	test_expect_code 1 snql-parse --strict records 2>err &&
	test_has "limit of 10000 rows" err
'

test_expect_success 'the scope takes lengths, dates and lists' '
	export SNUBA_NOW=86400 &&
	test_prints "[\"1970-01-01T23:00:00\",\"1970-01-02T00:00:01\",[1,2,3],[4],300]" \
		field "[.scope[]]" --since 1h --project 1,2 --project 3 --org 4 --interval 5m q.snql &&
	test_prints "[\"2026-01-05T08:30:00\",\"2033-05-18T03:33:20\"]" \
		field "[.scope[]]" --since "2026/1/5 9:30+01:00" --until @2000000000 q.snql
'

test_expect_success 'an ambiguous or empty scope is wrong usage' '
	for options in "--since 01/02/2026" "--since 2026" "--until 1h" "--since 1h --until 2h" \
		"--project x" "--project=" "--interval 0"
	do
		test_expect_code 2 snql-parse $options q.snql || return 1
	done
'

test_expect_success 'a missing file does not stop the others' '
	test_expect_code 3 snql-parse absent q.snql >out 2>err &&
	test_has "cannot open absent" err &&
	test "$(wc -l <out)" = 1
'

test_expect_success 'a pipe is answered query by query' '
	{
		echo "MATCH (first) SELECT a;" &&
		test_eventually 60 grep -q first live >&2 &&
		echo "MATCH (second) SELECT a"
	} | snql-parse >live &&
	test "$(wc -l <live)" = 2
'

test_expect_success 'long lists are flat' '
	{
		echo "MATCH (e) SELECT a WHERE id IN tuple($(seq -s ", " 50000)) AND (" &&
		seq -s " OR " -f "a = %.0f" 5000 | sed "s/\$/)/"
	} >q.snql &&
	test_prints "[50000,5000]" \
		field ".query.where.args | [.[0].args[1].args, .[1].args] | map(length)" --strict q.snql
'

# refused LIMIT COUNT TEXT BEFORE [AFTER]: a query with COUNT times TEXT in it names the limit.
refused() {
	{ printf %s "$4" && yes "$3" | head -n "$2" | tr -d '\n' && echo "${5-}"; } >big &&
		test_expect_code 1 snql-parse ${mql:+--mql} big 2>err &&
		test_has "limit of $1" err
}

test_expect_success 'each limit is named' '
	refused "256 levels" 100000 "(" "MATCH (e) SELECT " &&
	refused "256 levels" 100000 "f(" "MATCH (e) SELECT " &&
	refused "256 levels" 100000 "NOT " "MATCH (e) SELECT " &&
	refused "256 levels" 100000 "+1" "MATCH (e) SELECT 1" &&
	refused "500000 terms" 600000 ",1" "MATCH (e) SELECT 1" &&
	refused "500000 terms" 30 " BETWEEN 1 AND 2" "MATCH (e) SELECT 1" &&
	refused "4 MiB" 500000 "         ," "MATCH (e) SELECT 1" &&
	refused 32 1000 "MATCH {" "" &&
	refused 64 1000 "(a: b) -[c]-> (d: e)," "MATCH " &&
	refused 64 1000 "f(x -> " "MATCH (e) SELECT " &&
	mql=yes &&
	refused "256 levels" 100000 "abs(" "" &&
	refused "256 levels" 100000 "(" "sum(a){" &&
	refused 64 100 "+sum(a)" "sum(a)" &&
	refused "500000 terms" 60000 "a:b " "(sum(a) + sum(b) + sum(c)){" "}"
'

test_expect_success 'it loads neither libcurl nor librdkafka' '
	ldd "$(command -v snql-parse)" >libraries &&
	test_lacks curl libraries &&
	test_lacks rdkafka libraries
'

test_expect_success SHARED 'every recorded query parses, and formatting keeps its tree' '
	zcat "$SNUBA_SHARED/conformance/queries.txt.gz" >bodies &&
	snql-parse --format bodies >tidy &&
	field "del(.. | .at?).query" bodies >expect &&
	field "del(.. | .at?).query" --strict tidy >actual &&
	test "$(wc -l <actual)" = "$(wc -l <bodies)" &&
	test_cmp expect actual
'

test_done
