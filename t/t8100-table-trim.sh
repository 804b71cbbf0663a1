#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='the policies of Scuba tables

SNUBA_TEST_LONG subsamples a million rows.'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-scuba.sh"

export SNUBA_NOW=1775001600 # 2026-04-01
size=200000
test_have_prereq LONG && size=1000000

# numbered COUNT: rows with x from 0 to 9, spread over the 60 days from 2026-01-01.
numbered() {
	seq "$1" | awk -v n="$1" '{ printf "{\"ts\":%d,\"x\":%d}\n", 1767225600 + int(($1 - 1) * 60 / n) * 86400, $1 % 10 }'
}

# is_sample_of_all ONE_IN: the old rows' count and sum are within four standard errors.
is_sample_of_all() {
	rows "SELECT count(), sum(x), samples() FROM t WHERE ts < 1775000000" >totals && cat totals &&
		awk -F, -v n="$size" -v k="$1" '{
			exit !(($1 - n) ^ 2 < 16 * n * (k - 1) && ($2 - 4.5 * n) ^ 2 < 16 * 28.5 * n * (k - 1) &&
				$3 * k == $1)
		}' totals
}

test_expect_success 'with no policy nothing is removed, even for an overall budget' '
	numbered $size | load t && echo "{\"ts\":$SNUBA_NOW,\"x\":1}" | load t &&
	snuba-trim --quiet && test_expect_code 1 snuba-trim --quiet --budget 1K &&
	answers "SELECT samples() FROM t" $((size + 1))
'

test_expect_success 'a dry run changes neither rows nor policy' '
	snuba-trim --dry-run --table t --subsample 7d:10 >out && test_has "thin   scuba_rows_t_local" out &&
	snuba-trim --quiet && answers "SELECT samples() FROM t" $((size + 1))
'

test_expect_success 'subsampling keeps the totals' '
	snuba-trim --table t --subsample 7d:10 >out && test_has "policy t: keep 1 in 10 after 7d" out &&
	is_sample_of_all 10
'

test_expect_success 'also when it goes further, and the tool and the engine are killed' '
	SNUBA_NOW=0 snuba-trim --quiet --table t --subsample 7d:10 --subsample 14d:100 &&
	for pause in 0.05 0.1 0.15 0.2 0.3; do
		{ snuba-trim --quiet --table t & } && sleep $pause && { kill -9 $! || :; } && { wait $! || :; } &&
		if test $pause = 0.15; then kill_engine && snuba-engine start; fi || return
	done &&
	snuba-trim --quiet && is_sample_of_all 100 && mv totals first &&
	snuba-trim >out && test_lacks thin out && is_sample_of_all 100 && test_cmp first totals &&
	answers "SELECT count(), samples() FROM t WHERE ts = $SNUBA_NOW" 1,1
'

test_expect_success 'logged weights are multiplied, and late rows are thinned in their turn' '
	numbered 4000 | sed "s/{/{\"r\":3,/" | load w --weight-field r &&
	snuba-trim --quiet --table w --subsample 1d:2 &&
	numbered 4000 | load w && snuba-trim --quiet &&
	answers "SELECT DISTINCT row_weight() AS w FROM w ORDER BY w" "2; 6"
'

test_expect_success 'a maximum age is kept to the second, until the policy is removed' '
	numbered 60 | load aged && snuba-trim --quiet --table aged --max-age 40d &&
	answers "SELECT count(), min(ts) FROM aged" 10,$((SNUBA_NOW - 40 * 86400)) &&
	SNUBA_NOW=$((SNUBA_NOW + 1)) snuba-trim --quiet && answers "SELECT count() FROM aged" 9 &&
	snuba-trim --quiet --table aged --no-policy &&
	SNUBA_NOW=$((SNUBA_NOW + 9999999)) snuba-trim --quiet && answers "SELECT count() FROM aged" 9
'

test_expect_success 'many partitions are thinned in one mutation' '
	seq 0 239 | awk "{ printf \"{\\\"ts\\\":%d}\\n\", $SNUBA_NOW - (1 + \$1 % 12) * 31 * 86400 }" | load months &&
	snuba-trim --table months --subsample 1d:2 >out &&
	test "$(grep -c ^thin out)" -gt 9 &&
	test_prints 1 ch "SELECT uniqExact(mutation_id) FROM system.mutations WHERE table LIKE \$\$%months%\$\$"
'

test_expect_success 'a byte budget removes the oldest rows' '
	request_log 10000 >log && load big log &&
	snuba-trim --table big --max-size 200K >out && test_has evict out &&
	awk "\$1 == \"scuba_rows_big_local\" { fits = \$3 <= 204800 && \$3 > 120000 } END { exit !fits }" out &&
	kept=$(rows "SELECT count() FROM big") &&
	answers "SELECT min(ts) FROM big" $(tail -n $kept log | head -n 1 | jq .ts)
'

test_expect_success 'wrong usage' '
	for options in "--max-age 1d" "--table t --max-age 0" "--table t --subsample 7d" \
		"--table t --subsample 7d:1" "--table t --no-policy --max-age 1d" "--table agd"; do
		test_expect_code 2 snuba-trim $options 2>err || return
	done &&
	test_has "Did you mean \"aged\"?" err
'

test_done
