#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='what the planner prints runs, and gives the right rows'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"

day='--since 2037-06-07 --until 2037-06-08'

# answers CSV QUERY [OPTION...]: the rows, with no heading and a space between them.
answers() {
	test_rows=$1 && printf '%s\n' "$2" >query && shift 2
	# shellcheck disable=SC2086 # these are two options
	snuba-query -o csv $day --project 1 -f query "$@" >rows &&
		test_prints "$test_rows" sh -c 'tail -n +2 rows | tr -d "\r" | xargs'
}

test_expect_success 'set up' '
	use_engine_as_server && snuba-migrate up >/dev/null &&
	for table in errors transactions replays group_attributes sessions
	do
		ch - <"$SNUBA_SOURCE/t/plan/$table.sql" || return 1
	done
'

test_expect_success 'ClickHouse has every listed function, in the listed class' '
	ch "SELECT lower(name), is_aggregate FROM system.functions" | sort >known &&
	awk "/^[a-z_]+:/ { class = \$1; \$1 = \"\" } /^ *#/ || class !~ /^(scalar|aggregate|volatile):/ { next }
		{ for (i = 1; i <= NF; i++) if (\$i != \"-\" && \$i != \"\")
			print tolower(\$i) \"\t\" (class == \"aggregate:\") }" \
		"$SNUBA_SOURCE/etc/catalog/rules/functions.yaml" | sort -u >listed &&
	test "$(wc -l <listed)" -gt 500 &&
	comm -23 listed known >missing &&
	test_must_be_empty missing
'

test_expect_success 'turning off any optimizer gives the same rows' '
	"$SNUBA_SOURCE/t/plan/optimizers.py" "$(test_have_prereq LONG && echo 5000 || echo 200)"
'

test_expect_success '5,000 OR terms and 50,000 ids give the right answer' '
	answers 667 "MATCH (events) SELECT count() WHERE $(seq -f "offset = %g" -s " OR " 0 3 14999)" &&
	answers 1000 "MATCH (events) SELECT count() WHERE offset IN tuple($(seq -s, 1 2 99999))" &&
	answers 400 "MATCH (events) SELECT count()
		WHERE $(seq -f "tags[a] = '\''%g'\''" -s " OR " 4 5003)" &&
	answers 2000 "MATCH (events) SELECT count()
		WHERE event_id IN tuple($(seq -f "'\''%032g'\''" -s, 0 49999))"
'

test_expect_success 'keys and values stay in step' '
	answers "a,0,400 b,0,667" "MATCH (events) SELECT count() AS n BY tags_key, tags_value
		WHERE tags_value = '\''0'\'' ORDER BY tags_key"
'

test_expect_success 'an inner join that only filters counts every event' '
	answers 1000 "MATCH (e: events) -[attributes_inner]-> (g: group_attributes) SELECT count()
		WHERE g.group_status = 1"
'

test_expect_success 'HAVING on replays drops no row of a group that passes' '
	answers "web,2000" "MATCH (replays) SELECT count() BY platform HAVING sum(user_id = '\''7'\'') != 0"
'

test_expect_success 'sensible queries that upstream refuses have answers' '
	answers 1000 "MATCH (transactions) SELECT count() WHERE transaction_op IN tuple('\''op1'\'')" &&
	answers 1000 "MATCH (transactions) SELECT count() WHERE transaction_op NOT IN tuple('\''op1'\'')" &&
	answers "4 3" "MATCH (events) SELECT tags[a] AS a BY a ORDER BY a DESC LIMIT 2" &&
	answers 2000 "MATCH (events) SELECT countIf(emptyIfNull(dist) = '\'\'')" &&
	answers 2000 "MATCH (discover) SELECT count()
		WHERE type = '\''error'\'' AND (measurements[lcp] > 1 OR project_id = 1)"
'

test_expect_success 'raw sessions and their rollup agree' '
	query="MATCH (sessions) SELECT sessions, sessions_crashed, sessions_abnormal, sessions_errored,
		users, users_crashed, users_abnormal, users_errored, duration_avg,
		arrayElement(duration_quantiles, 6)" &&
	answers "100,25,25,50,20,5,5,10,49.0,97.0" "$query" --org 1 &&
	answers "100,25,25,50,20,5,5,10,49.0,97.0" "$query" --org 1 --interval 1m
'

test_done
