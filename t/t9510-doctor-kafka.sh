#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-doctor finds each fault of Kafka'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-doctor.sh"
test_need_kafka

test_expect_success 'missing topics are found, and the command mends that' '
	start_kafka &&
	use_engine_as_server &&
	snuba-migrate up --quiet &&
	create_topic outcomes 2 &&
	finds topics "events, snuba-commit-log" topics offsets &&
	mend &&
	test_eventually 60 is_healthy
'

test_expect_success 'a message may wait for a while, even for a group that never ran' '
	outcomes 1 10 | produce outcomes -p 1 &&
	is_healthy offsets &&
	SNUBA_NOW=$(($(date +%s) + 601)) finds offsets "never read" offsets
'

test_expect_success 'lag is found' '
	kafka-tool commit outcomes snuba-consumers 1 3 "" &&
	SNUBA_NOW=$(($(date +%s) + 601)) finds offsets "unread messages: 7," offsets
'

test_expect_success 'expired offsets are found' '
	kafka-tool expire outcomes 1 8 &&
	finds offsets "expired unread: 5" offsets
'

test_expect_success 'the command mends both' '
	mend --exit-at-end &&
	SNUBA_NOW=$(($(date +%s) + 601)) is_healthy
'

test_expect_success 'an offset past the end is found' '
	kafka-tool commit event-replacements snuba-replacers 0 4 "" &&
	finds offsets "4 past the end" offsets &&
	mend --exit-at-end &&
	is_healthy offsets
'

test_expect_success 'a commit log of two partitions is found' '
	kafka-tool grow snuba-commit-log 2 &&
	test_eventually 60 finds topics "one partition, not 2" topics
'

test_expect_success 'Kafka that is down is one finding' '
	crash kafka &&
	finds topics DEFAULT_BROKERS topics offsets
'

test_done
