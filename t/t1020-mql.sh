#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='MQL gives the right answers, to people and to Sentry'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lang/sessions.sh"

all='sum(sentry.sessions.session)'

# answer QUERY [OPTION...]: print the rows, with commas in them and spaces between them.
answer() {
	snuba-query --mql --org 1 --project 1 --since 1d -o csv "$@" >rows &&
		sed 1d rows | tr -d '\r' | paste -s -d ' '
}

# refusal TEXT QUERY [OPTION...]
refusal() {
	text=$1 && shift && test_expect_code 1 answer "$@" 2>err && test_has "$text" err
}

# sentry QUERY [FILTER]: print a request body, whose context this jq filter changes.
sentry() {
	jq -nc --arg query "$1" --argjson now "$now" '{$query, dataset: "metrics", mql_context: ({
		start: ($now - 86400 | todate), end: ($now + 60 | todate), rollup: {granularity: 60},
		scope: {org_ids: [1], project_ids: [1], use_case_id: "sessions"}, limit: null, offset: null,
		indexer_mappings: {"c:s/s@n": "9223372036854775809", status: 10, crashed: 12, release: 20}
	} | '"${2:-.}"')}'
}

test_expect_success 'set up' '
	load_sessions &&
	{
		metric c 7 1 0 "\"8\":\"a_1\"" custom &&
		metric c 7 2 0 "\"8\":\"ab1\"" custom &&
		metric c 7 4 0 "\"8\":\"it'"'"'s \\\"so\\\"\"" custom
	} | snuba-consume --storage generic_metrics_counters_raw &&
	examples mql.7 mql &&
	sed "s|^{|{\"c:custom/hits@none\": 7, \"page\": \"8\",|" mql.1 >"$SNUBA_HOME/mappings.json"
'

test_expect_success 'a person needs no context, and sees names' '
	test_prints "70.0,1.0 15.0,1.1 5.0,99" answer "$all{status:healthy} by (release)" &&
	test_prints "30.0" answer "$all" --until 1h &&
	test_prints "100.0,1" answer "$all{project_id:1} by project_id"
'

test_expect_success 'an interval gives one time column, in order' '
	answer "$all / 2 + $all" --interval 1h &&
	test_prints "aggregate_value 45.0 105.0" sh -c "cut -d, -f1 rows | xargs" &&
	head -n 1 rows | grep -x "aggregate_value,time.\?"
'

test_expect_success 'every operator of a chain counts' '
	test_prints 300.0 answer "$all + $all + $all" &&
	test_prints 80.0 answer "$all - $all{status:crashed} - 10" &&
	test_prints 20.0 answer "$all / $all{status:crashed} * 2"
'

test_expect_success 'functions take formulas and several series' '
	test_prints 90.0 answer "abs($all{status:crashed} - $all)" &&
	test_prints 0.1 answer "divide($all{status:crashed}, $all)" &&
	test_prints 4.0 answer "quantiles(0.5)(d:sessions/duration@second) * 2"
'

test_expect_success 'formulas group by columns, and on either side alone' '
	test_prints "200.0,1" answer "($all + $all) by project_id" &&
	test_prints "0.9,healthy 0.1,crashed" answer "$all by status / $all" &&
	test_prints "90.0,crashed 10.0,healthy" answer "$all - $all by status" &&
	test_prints "280.0,healthy 120.0,crashed" answer "$all by status + $all + $all by status"
'

test_expect_success 'generic metrics hold strings, and a prefix is plain text' '
	test_prints 1.0 answer "sum(c:custom/hits@none){page:a_*}" &&
	test_prints 4.0 answer "sum(c:custom/hits@none){!page:a*}" &&
	test_prints 4.0 answer "sum(c:custom/hits@none){page:\"it'"'"'s \\\"so\\\"\"}"
'

test_expect_success 'a name with no id is an error, at its place' '
	refusal "Did you mean \"healthy\"?" "$all{status:helthy}" &&
	test_has ":1:37: " err &&
	refusal "Did you mean \"release\"?" "$all by relase" &&
	refusal "no id for the metric \"c:a/b@c\"" "sum(c:a/b@c)" &&
	refusal "no prefix" "$all{status:h*}" &&
	refusal "groups of the first" "$all by status / $all by release" &&
	echo "{\"a\": \"b\", \"b\": \"a\", \"c\": 1}" >odd.json &&
	refusal "circle" "sum(a)" --mappings odd.json &&
	refusal "no MRI" "sum(c)" --mappings odd.json
'

test_expect_success 'a broken mappings file or a missing option is wrong usage' '
	printf "{\n\"a\": 1.5}" >broken.json &&
	test_expect_code 2 answer "$all" --mappings broken.json 2>err &&
	test_has "broken.json:2:" err &&
	test_expect_code 2 snuba-query --mql --since 1d "$all" 2>err &&
	test_has "MQL needs --since, --org and --project" err
'

test_expect_success 'the granularity is the coarsest that is exact' '
	granularity() {
		echo "$all" | snql-parse --mql --org 1 --project 1 "$@" >record &&
		jq ".query.where.args[] | select(.args[0].column == \"granularity\").args[1].int" record
	} &&
	test_prints 86400 granularity --since 2026-01-01 --until 2026-02-01 &&
	test_prints 3600 granularity --since 2026-01-01 --until 2026-02-01 --interval 6h &&
	test_prints 60 granularity --since 2026-01-01T00:30 --until 2026-02-01 &&
	test_prints 10 granularity --since 1h --interval 30s
'

test_expect_success 'a request gets ids, an order and totals, piped or not' '
	sentry "sum(c:s/s@n){!status:crashed} by release / sum(c:s/s@n) by release" \
		".rollup += {orderby: \"ASC\", with_totals: \"True\"} | .limit = 1" >body &&
	snuba-query -o json -f body >direct &&
	snql-parse body | snql-plan | snuba-query -o json >piped &&
	for file in direct piped
	do
		test_prints "[[0.875,21],0.9]" \
			jq -c "[[.data[][]], .totals.aggregate_value]" $file || return 1
	done
'

test_expect_success 'a bad context is refused by the name of its fault' '
	while IFS=: read -r text change
	do
		sentry "sum(c:s/s@n)" "$change" >body &&
		test_expect_code 1 snql-parse body 2>err &&
		test_has "$text" err || return 1
	done <<-\EOF
	"offset": del(.offset)
	"start": .start = "noon"
	"org_ids": .scope.org_ids = ["1"]
	"with_totals": .rollup.with_totals = true
	"step": .rollup.step = 1
	must be 10, 60: .rollup.granularity = 30
	shorter than: .rollup.interval = 10
	excludes orderby: .rollup += {interval: 60, orderby: "ASC"}
	limit of 10000: .limit = 10001
	EOF
'

test_done
