#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-consume while a mock broker fails its requests'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"

export SNUBA_KAFKA_OPTIONS='session.timeout.ms=3000 heartbeat.interval.ms=200 fetch.wait.max.ms=50'
# shellcheck disable=SC2034 # the tests use them
produce=0 fetch=1 commit=8 fetch_offsets=9 find_coordinator=10 \
	ok=0 not_leader=6 no_coordinator=15 bad_generation=22 rebalancing=27 forbidden=29 group_forbidden=30 unknown=-1

consume='snuba-consume --storage outcomes_raw --consumer-group g --max-batch-time-ms 50'

test_expect_success 'setup' '
	mkfifo faults &&
	start mock sh -c "exec kafka-tool mock outcomes 2 <faults" &&
	exec 8>faults &&
	test_eventually 60 test -s mock.out &&
	DEFAULT_BROKERS=$(cat mock.out) && export DEFAULT_BROKERS &&
	export CLICKHOUSE_HOST=embedded
'

test_expect_success 'commits that fail, before an insert or after it, lose and double nothing' '
	outcomes 1 1000 | produce outcomes &&
	echo $commit $ok $ok $ok $unknown $ok $ok $group_forbidden $ok $rebalancing $ok $ok $ok \
		$bad_generation >&8 &&
	echo $fetch_offsets $unknown >&8 &&
	echo $fetch $ok $not_leader >&8 &&
	snuba-consume --storage outcomes_raw --consumer-group g --max-batch-size 100 --exit-at-end 2>err &&
	test_has "waiting: cannot commit" err &&
	has_outcomes 1 1000 &&
	has_committed outcomes g 1000
'

test_expect_success 'no offset is committed until the commit log has its record' '
	read_topic outcomes >/dev/null && echo first | produce log &&
	outcomes 1001 1010 | produce outcomes -p 0 &&
	echo $produce $forbidden $forbidden >&8 &&
	snuba-consume --storage outcomes_raw --consumer-group g --commit-log-topic log --exit-at-end 2>err &&
	test_has "waiting: cannot write to topic \"log\"" err &&
	has_outcomes 1 1010 &&
	read_topic log -f "%k\n" >keys &&
	test_prints outcomes:0:g grep : keys
'

test_expect_success 'a thread that hangs while it delivers ends the process' '
	mkfifo unread && exec 9<>unread &&
	seq 20000 | tr -d "\n" | produce outcomes -p 0 &&
	test_expect_code 3 timeout 120 $consume --rejects unread --watchdog 2s 2>err &&
	exec 9<&- &&
	test_has "the thread that delivers has hung for 2 s" err &&
	test_expect_code 1 $consume --exit-at-end
'

test_expect_success 'so does one that hangs on the broker, and the next run finishes its batch' '
	use_engine_as_server && start_proxy && echo hold >proxy/mode &&
	outcomes 1011 1020 | produce outcomes -p 0 &&
	start hung env $via_proxy $consume --watchdog 5s &&
	test_eventually 60 grep held proxy/log &&
	signal mock STOP && : >proxy/mode &&
	test_expect_code 3 finish hung &&
	signal mock CONT &&
	test_has "its thread has hung for 5 s" hung.err &&
	$consume --exit-at-end &&
	has_outcomes 1 1020
'

test_expect_success LONG 'a partition that has no leader is reported' '
	start leaderless $consume &&
	outcomes 1021 1030 | produce outcomes -p 0 &&
	test_eventually 60 has_committed outcomes g 1031 &&
	echo leader -1 >&8 &&
	test_eventually 90 grep "waiting: a partition has no leader" leaderless.err &&
	echo leader 1 >&8 &&
	test_eventually 60 grep "working again" leaderless.err &&
	finish leaderless TERM
'

test_expect_success LONG 'so is a group that has no coordinator' '
	for _ in 1 2 3 4 5; do
		echo $find_coordinator $(yes $no_coordinator | head -n 200) >&8 || return 1
	done &&
	test_expect_code 3 $consume --exit-at-end --patience 1s 2>err &&
	test_has "waiting: the group has yet to share out the partitions" err
'

test_done
