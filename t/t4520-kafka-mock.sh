#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-consume while a mock broker fails its requests'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"

export SNUBA_KAFKA_OPTIONS='session.timeout.ms=3000 heartbeat.interval.ms=200 fetch.wait.max.ms=50'
# shellcheck disable=SC2034 # the tests use them
produce=0 fetch=1 commit=8 fetch_offsets=9 \
	ok=0 not_leader=6 bad_generation=22 rebalancing=27 forbidden=29 group_forbidden=30 unknown=-1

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

test_done
