#!/bin/sh
# To replay some of the recorded scenarios, and see the failures with upstream's SQL:
#   SNUBA_TEST_FILES='gen-events*' SNUBA_TEST_ONLY='gen/events/*' sh t/t3900-conformance.sh -v
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='snuba-api gives the answers that were recorded from upstream'

. "$(dirname "$0")/test-lib.sh"
test_need_shared
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"

# Upstream's own tests load new rows for almost every request, which takes a minute.
test_have_prereq LONG || test -n "${SNUBA_TEST_ONLY-}" || : "${SNUBA_TEST_FILES:=gen-*}"

test_expect_success 'set up' '
	start_api SNUBA_API_CACHE_MS=0 SNUBA_API_QUERY_LOG=off --no-auth &&
	use_engine_as_server
'

test_expect_success 'at least 99.5% of the answers are the same' '
	{
		"$SNUBA_SHARED/conformance/replay.py" --api "$api" --cache-ttl 0 --at-least 99.5 \
			--clickhouse "http://127.0.0.1:$CLICKHOUSE_HTTP_PORT" \
			--user "$CLICKHOUSE_USER" --password "$CLICKHOUSE_PASSWORD" \
			--database "$CLICKHOUSE_DATABASE" --only "${SNUBA_TEST_ONLY:-*}" --verbose \
			"$SNUBA_SHARED"/conformance/api/${SNUBA_TEST_FILES:-*}.jsonl.gz
		echo $? >status
	} | grep --line-buffered -v "^ok " &&
	test_prints 0 cat status
'

test_expect_success 'the server ends well' '
	stop_api
'

test_done
