#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='upstream and snuba-consume take over each other'"'"'s group

SNUBA_TEST_UPSTREAM names upstream'"'"'s "snuba" command, and SNUBA_TEST_UPSTREAM_PYTHON its Python.'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
test_need_kafka
if test -z "${SNUBA_TEST_UPSTREAM-}" || test -z "${SNUBA_TEST_UPSTREAM_PYTHON-}"; then
	skip_all='skipped: SNUBA_TEST_UPSTREAM and SNUBA_TEST_UPSTREAM_PYTHON are not set'
	test_done
fi

flags='--storage errors --consumer-group snuba-consumers --auto-offset-reset=latest
	--max-batch-time-ms 750 --no-strict-offset-reset --max-batch-size 500'

count() {
	ch "SELECT count() FROM errors_local"
}

has_more_than() {
	test "$(count)" -gt "$1"
}

# take_turn FIRST LAST COMMAND...: send these events, and stop the consumer while it is at work.
take_turn() {
	events "$1" "$2" | produce events && before=$(count) && shift 2 &&
		start consumer "$@" && test_eventually 180 has_more_than "$before" && finish consumer TERM
}

# A merge would hide a repeat, so there are none.
test_expect_success 'setup' '
	start_kafka &&
	prepare_for_upstream &&
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	ch "ALTER TABLE errors_local MODIFY SETTING max_bytes_to_merge_at_max_space_in_pool = 0" &&
	snuba-migrate topics --partitions 2 >/dev/null &&
	snuba-consume $flags --exit-at-end
'

test_expect_success 'they take turns, with no gap and no repeat' '
	upstream="env $for_upstream $SNUBA_TEST_UPSTREAM rust-consumer" &&
	take_turn 1 20000 snuba-consume $flags &&
	take_turn 20001 40000 $upstream $flags &&
	take_turn 40001 60000 snuba-consume $flags &&
	start consumer $upstream $flags &&
	test_eventually 180 has_committed events snuba-consumers 60000 &&
	finish consumer TERM &&
	test_prints "60000	60000" ch "SELECT count(), uniqExact(event_id) FROM errors_local"
'

test_expect_success 'arroyo decodes every record of the commit log' '
	events 60001 60001 | produce events -p 1 &&
	snuba-consume $flags --exit-at-end &&
	read_topic snuba-commit-log -f "%k\t%s\n" >log &&
	cat >decode.py <<-\EOF &&
		import sys
		from arroyo.backends.kafka import KafkaPayload
		from arroyo.backends.kafka.commit import CommitCodec
		for line in sys.stdin.buffer:
		    c = CommitCodec().decode(KafkaPayload(*line.split(b"\t"), []))
		print(c.group, c.partition.topic.name, c.partition.index, c.offset, c.received_p99)
	EOF
	end=$(kafka-tool offsets events snuba-consumers | sed -n "s/^1 //p") &&
	test_prints "snuba-consumers events 1 $end 1700060001.0" \
		"$SNUBA_TEST_UPSTREAM_PYTHON" "$PWD/decode.py" <log
'

test_done
