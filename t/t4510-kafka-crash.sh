#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='no row is lost or doubled, whatever crashes

SNUBA_TEST_LONG makes it a million messages and 100 kills.  SNUBA_TEST_SEED picks other moments.'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-crash.sh"
test_need_kafka

size='30000 8'
test_have_prereq LONG && size='1000000 100'

test_expect_success 'start Kafka, ClickHouse and a proxy' '
	start_kafka &&
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	start_proxy "${SNUBA_TEST_SEED-1}"
'

test_expect_success 'kills, rebalances, a late waker, restarts and dropped replies' "
	crash_test $size ${SNUBA_TEST_SEED-1}
"

test_expect_success 'batches were cut off and replies dropped, but nothing was in doubt' '
	grep -c snuba1 crash.offsets &&
	wc -l proxy/log &&
	test_has dropped proxy/log &&
	test_lacks "in doubt" a.err &&
	test_lacks "in doubt" b.err &&
	test_prints 0 ch "SELECT count() FROM quarantine_local"
'

test_done
