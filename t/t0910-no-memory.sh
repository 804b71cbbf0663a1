#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='each tool, when an allocation fails

Some allocations of each command are tried, or all with SNUBA_TEST_LONG.  To reach those within
an arena too, test a build made by "etc/build scarce CPPFLAGS=-DARENA_LARGEST_BLOCK=0".'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"

SNUBA_NOW=$(date +%s)
export SNUBA_NOW
query='MATCH (events) SELECT count() AS n BY group_id, tags[a] ORDER BY group_id ASC'

# LD_PRELOAD cannot name the scratch directory, whose name has a space.
scarce="LD_PRELOAD=./scarce.so ASAN_OPTIONS=verify_asan_link_order=0:$ASAN_OPTIONS"

# Print the numbers of the allocations to try, given the file "count".
chosen() {
	test_have_prereq LONG && test_step=1 || test_step=$(($(cat count) / 12 + 1))
	seq 1 "$test_step" "$(cat count)"
}

# sweep COMMAND...: whichever allocation fails, it prints what it usually does, or else it says why
# not, with status 3.  Before each run comes the function that $before names, and after it $after.
sweep() {
	# shellcheck disable=SC2086 # several words
	${before:-:} && env $scarce SCARCE_COUNT=count "$@" >usual && ${after:-:} &&
		test "$(cat count)" -gt 0 || return
	for n in $(chosen); do
		${before:-:} || return
		# shellcheck disable=SC2086
		env $scarce SCARCE_FAIL="$n" "$@" >out 2>err
		status=$?
		case $status in
		0) test_cmp usual out ;;
		3) test_has memory err ;;
		*) false ;;
		esac && ${after:-:} && continue
		echo "status $status when allocation $n fails:" && cat err
		return 1
	done
}

test_expect_success 'set up' '
	cc -D_GNU_SOURCE -shared -fPIC -o scarce.so "$SNUBA_SOURCE/t/helper/scarce.c" &&
	events 1 5 >events && echo "$query" >query &&
	snuba-consume --storage errors events &&
	use_engine_as_server
'

test_expect_success 'the tools that need no server' '
	sweep snql-parse query &&
	sweep snql-plan --project 1 --since 2d query &&
	sweep snuba-consume --storage errors --emit rows events &&
	sweep snuba-migrate topics --offline
'

test_expect_success 'the tools that only read' '
	sweep snuba-query --project 1 --since 2d -f query &&
	sweep snuba-settings &&
	sweep snuba-migrate check &&
	sweep snuba-trim --dry-run --quiet --budget 1G &&
	sweep snuba-subscribe backtest --since 3m --project 1 "MATCH (events) SELECT count() AS n"
'

new_outcomes() {
	last=$((${last:-0} + 3)) && outcomes $((last - 2)) $last >messages
}

resume() {
	snuba-consume --storage outcomes_raw --resume run messages && has_outcomes 1 "$last"
}

test_expect_success 'a second snuba-consume --resume loses and doubles nothing' '
	before=new_outcomes after=resume &&
	sweep snuba-consume --storage outcomes_raw --resume run messages
'

new_batch() {
	new_outcomes && snuba-consume --storage outcomes_raw --emit batches messages >packed
}

insert_again() {
	{ test "${status-0}" = 0 || snuba-insert packed; } && has_outcomes 1 "$last"
}

test_expect_success 'nor does a second snuba-insert' '
	before=new_batch after=insert_again status=0 &&
	sweep snuba-insert packed
'

new_group() {
	group=$((${group:-1} + 1)) && delete_group $group >deletion &&
		events $((group + 10)) $((group + 10)) $group | snuba-consume --storage errors
}

replace_again() {
	snuba-replace deletion &&
		test_prints 5 ch "SELECT count() FROM errors_local FINAL WHERE NOT deleted"
}

test_expect_success 'a second snuba-replace does what the first could not' '
	before=new_group after=replace_again &&
	sweep snuba-replace deletion
'

# Print the rows of the answer, or nothing.
rows_of() {
	ask 200 "MATCH (events) SELECT count() AS n BY tags[a] WHERE project_id = 1 AND
		timestamp >= toDateTime('2020-01-01') AND timestamp < toDateTime('2100-01-01')" >&2 &&
		jq -c .data reply
}

test_expect_success 'snuba-api fails one request at most' '
	start_api $scarce SCARCE_COUNT=idle && stop_api &&
	start_api $scarce SCARCE_COUNT=busy && rows_of >usual && stop_api &&
	echo $(($(cat busy) - $(cat idle))) >count &&
	for n in $(chosen); do
		start_api $scarce SCARCE_FAIL=$(($(cat idle) + n)) &&
		{ rows_of || rows_of; } >out && test_cmp usual out && stop_api || return
	done
'

test_done
