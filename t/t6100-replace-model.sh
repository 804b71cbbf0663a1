#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='after random replacements, kills, repeats and merges, queries agree with a model'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"

seeds=1 steps=8
test_have_prereq LONG && seeds='1 2 3 4 5' steps=60

run_model() {
	for seed in $seeds; do
		ch "TRUNCATE TABLE errors_local" && ch "TRUNCATE TABLE snuba_state" &&
			"$SNUBA_SOURCE/t/replace-model.py" "$1$seed" $steps || return
	done
}

test_expect_success 'with flags in ClickHouse' '
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	run_model 1
'

test_expect_success 'with flags in Redis' '
	use_redis &&
	run_model 2
'

test_done
