#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='snql-plan: its cases, records, limits and manual, with no server'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lang/sessions.sh"

export SNUBA_NOW=1798848000
scope='--since 1h --project 1'

for file in "$SNUBA_SOURCE"/t/plan/*.txt; do
	test_expect_success "cases: ${file##*/}" '"$SNUBA_SOURCE/t/plan/run.py" "$file"'
done

test_expect_success 'text, query records and plan records give the same SQL' '
	cat >q.snql <<-\EOF &&
	MATCH (events) SELECT uniq(user) AS n BY tags[level], time WHERE release = '\''1.0'\'' TOTALS True;
	MATCH (e: events) -[attributes]-> (g: group_attributes) SELECT count() BY g.group_status;
	MATCH { MATCH (discover) SELECT p95 BY quantile(0.95)(duration) AS p95 } SELECT max(p95);
	MATCH (replays) SELECT count() BY replay_id HAVING sum(user_id = '\''7'\'') > 0;
	EOF
	snql-plan -o sql $scope q.snql >expected &&
	test_prints 4 grep -c SELECT expected &&
	snql-parse $scope q.snql | snql-plan >plans &&
	jq -c . plans | snql-plan -o sql >actual &&
	test_cmp expected actual &&
	snql-plan plans >again &&
	test_cmp plans again
'

test_expect_success 'a plan record says what the query is confined to' '
	echo "MATCH (profiles) SELECT count() WHERE project_id = 2 OR project_id IN tuple(3, 9)" |
	snql-plan --since @100 --until @200 --project 3,2,1 --org 18446744073709551615 >plan &&
	test_prints "[\"profiles\",\"profiles\",[2,3],[\"18446744073709551615\"],100,200]" \
		jq -c "[.dataset, .storage_set, .projects, .orgs, .since, .until]" plan &&
	echo "MATCH STORAGE(errors) SELECT count() WHERE project_id = 2 OR group_id = 1" | snql-plan >plan &&
	test_prints "[null,null]" jq -c "[.projects, .since]" plan
'

# refuses FILTER MESSAGE: the first plan, changed by this jq filter, is refused.
refuses() {
	head -n 1 plans | jq -c "$1" | test_expect_code 1 snql-plan -o sql >out 2>err &&
		test_must_be_empty out && test_has "$2" err
}

test_expect_success 'a plan record is checked like any query' '
	refuses ".version = 2" "not of version 1" &&
	refuses "del(.query)" "needs \"query\"" &&
	refuses ".query.from.table = \"system.users\"" "no storage" &&
	refuses ".query.from = {entity: \"events\"}" "has not been planned" &&
	refuses "(.. | select(. == \"uniq\")) = \"file\"" "no function \"file\"" &&
	refuses "(.. | select(. == \"release\")) = \"gone\"" "no column \"gone\""
'

test_expect_success '--check --strict reports each query that Sentry would be refused' '
	cat >lint.snql <<-\EOF &&
	MATCH (groupedmessage) SELECT id;
	MATCH (groupedmessage) SELECT idd;
	MATCH (groupedmessage) SELECT id LIMIT 10001;
	MATCH (groupedmessage) SELECT id ORDER BY id;
	MATCH (events) SELECT count();
	EOF
	test_expect_code 1 snql-plan --check --strict lint.snql >out 2>err &&
	test_must_be_empty out &&
	test_prints "2 3 4 5" sh -c "sed -n \"s/^snql-plan: lint.snql:\([0-9]*\):.*/\1/p\" err | xargs" &&
	test_has "lint.snql:2:31: entity \"groupedmessage\" has no column \"idd\"" err &&
	test_has "^~~" err &&
	head -n 1 lint.snql | snql-plan --check --strict >out &&
	test_must_be_empty out
'

test_expect_success 'an unknown optimizer is wrong usage' '
	test_expect_code 2 snql-plan --without prewere </dev/null 2>err &&
	test_has "\"prewhere\"" err
'

test_expect_success 'no function that leaves the query is allowed, in any spelling' '
	for name in file FILE fileOrNull url s3 remote executable dictGet dictGetOrNull joinGet \
		getSetting getMacro sleep sleepEachRow hasColumnInTable currentUser catboostEvaluate \
		generateSerialID aiGenerate addressToLine getClientHTTPHeader evalMLMethod throwIf
	do
		echo "MATCH (groupedmessage) SELECT $name(id);"
	done >calls &&
	test_expect_code 1 snql-plan -o sql calls >out 2>err &&
	test_must_be_empty out &&
	test "$(grep -c "there is no function" err)" = "$(wc -l <calls)"
'

test_expect_success 'a table cannot be named where a column can' '
	echo "MATCH (eap_items) SELECT count() WHERE in(project_id, errors_local)" |
	test_expect_code 1 snql-plan $scope 2>err &&
	test_has "no column \"errors_local\"" err
'

# chain COUNT STEP FIRST: a query whose alias aN is STEP of the one before it, which it calls @.
chain() {
	awk -v count="$1" -v step="$2" -v first="$3" 'BEGIN {
		printf "MATCH (transactions) SELECT "
		for (i = count; i > 0; i--) {
			e = step
			gsub(/@/, "a" (i - 1), e)
			printf "%s AS a%d, ", e, i
		}
		print "identity(" first ") AS a0"
	}'
}

test_expect_success 'aliases that double are refused, by the limit' '
	chain 10 "plus(@, @)" duration | snql-plan $scope --check &&
	chain 60 "plus(@, @)" duration | test_expect_code 1 snql-plan $scope 2>err &&
	test_has "limit of 200000" err
'

test_expect_success 'so is a long string that they repeat' '
	chain 10 "concat(@, @)" "'\''$(printf "%0100000d" 0)'\''" |
	test_expect_code 1 snql-plan $scope 2>err &&
	test_has "limit of 200000" err
'

test_expect_success 'so are aliases and rules that nest without end' '
	chain 20000 "abs(@)" duration | test_expect_code 1 snql-plan $scope 2>err &&
	test_has "limit of 256" err &&
	chain 30 "apdex(@, 1)" duration | test_expect_code 1 snql-plan $scope 2>err &&
	test_has "limit of" err
'

test_expect_success 'the names that SQL gives have the same limits' '
	for step in "60 plus(@,@)" "20000 abs(@)"
	do
		for table in transactions logs
		do
			chain $step duration | sed "s/^MATCH (transactions) //; s/\$/ FROM $table/" |
			test_expect_code 1 snql-plan -o sql --table logs $scope 2>err &&
			test_has "limit of" err || return 1
		done
	done
'

test_expect_success 'the examples of snql-plan(1) run' '
	examples snql-plan.1 example &&
	sh -e example.1 >out && test_has "FROM \`errors_local\`" out &&
	sh -e example.2 >out && test_has "== hash-map" out &&
	mkdir queries && head -n 1 lint.snql >queries/good.snql && sh -e example.3 &&
	test ! -e example.4
'

test_expect_success 'it loads neither libcurl nor librdkafka' '
	ldd "$SNUBA_BUILD/snql-plan" >libraries &&
	test_lacks libcurl libraries &&
	test_lacks librdkafka libraries
'

test_done
