#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='snuba-replace on a real Kafka'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-replace.sh"
test_need_kafka

replacer="snuba-replace --storage errors --consumer-group snuba-replacers"

# forward OFFSET: send a replacement as a consumer that read it there would.
forward() {
	produce event-replacements -k 1 -H source_topic=events -H source_partition=0 -H "source_offset=$1"
}

is_done() {
	has_committed event-replacements snuba-replacers "$1"
}

test_expect_success 'it does not fall back to the engine unasked' '
	start_kafka &&
	create_topic events && create_topic snuba-commit-log && create_topic event-replacements 2 &&
	test_expect_code 2 $replacer 2>err &&
	test_has CLICKHOUSE_HOST=embedded err &&
	use_engine_as_server &&
	snuba-migrate up >/dev/null
'

test_expect_success 'what the consumer forwards is applied, and an unknown type stops nothing' '
	{ events 1 3 1 && events 4 5 2 && events 6 6 3 && merge 1 4; } | produce events &&
	snuba-consume --storage errors --consumer-group snuba-consumers --exit-at-end &&
	{ replacement end_fold "" && merge 2 1 && merge 4 5; } | produce event-replacements -k 1 &&
	test_expect_code 1 $replacer --exit-at-end 2>err &&
	test_has "unknown type" err &&
	test_prints "1:2 3:1 5:3" groups &&
	is_done 4 &&
	test_prints 1 ch "SELECT count() FROM quarantine_local"
'

test_expect_success 'after a lost commit, what was applied is skipped' '
	for partition in 0 1; do
		kafka-tool commit event-replacements snuba-replacers $partition 0 "" || return
	done &&
	test_expect_code 1 $replacer --exit-at-end &&
	test_prints "1:2 3:1 5:3" groups
'

test_expect_success 'a message that was forwarded twice is applied once' '
	start replacer $replacer --auto-offset-reset=latest --no-strict-offset-reset \
		--health-check-file health --max-poll-interval-ms 300000 &&
	merge 3 6 >first &&
	forward 100 <first &&
	merge 1 3 | forward 101 &&
	test_eventually 120 is_done 6 &&
	forward 100 <first &&
	test_eventually 120 is_done 7 &&
	test_prints "3:2 5:3 6:1" groups
'

# It gets no FINAL flag from the groups that were refilled above, since it is another project's.
test_expect_success 'an event that Kafka brings into a deleted group shows with no more ado' '
	other() { jq -c ".[2].project_id = 2"; } &&
	shown() { test "$(snuba-query -o tsv -f late.snql | tail -n 1)" = "$1"; } &&
	sed "s/project_id = 1/project_id = 2/" "$(query_file)" >late.snql &&
	events 7 8 7 | other | snuba-consume --storage errors &&
	delete_group 7 | other | snuba-replace &&
	test_prints stale:7 ch "SELECT field FROM snuba_state FINAL WHERE key LIKE \$\$%errors:2\$\$" &&
	events 9 9 7 | other | produce events &&
	snuba-consume --storage errors --consumer-group snuba-consumers --exit-at-end &&
	test_eventually 120 shown "7	1"
'

test_expect_success 'the health file comes back while it is idle' '
	rm health &&
	test_eventually 60 test -f health
'

test_expect_success 'an outage is waited out, and nothing is committed meanwhile' '
	snuba-engine stop &&
	delete_group 5 | forward 102 &&
	test_eventually 120 grep -q "cannot reach ClickHouse.*trying again" replacer.err &&
	is_done 7 &&
	snuba-engine start &&
	test_eventually 120 is_done 8 &&
	test_prints "3:2 6:1" groups &&
	finish replacer TERM
'

test_expect_success 'a wrong password ends it' '
	delete_group 6 | forward 103 &&
	test_expect_code 3 env CLICKHOUSE_PASSWORD=hunter2 $replacer 2>err &&
	test_lacks hunter2 err &&
	is_done 8
'

test_done
