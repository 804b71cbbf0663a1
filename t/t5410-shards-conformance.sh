#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='two shards give the answers that were recorded on one node'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

test_need_shared
. "$SNUBA_SOURCE/t/lib-api.sh"

test_have_prereq LONG || : "${SNUBA_TEST_FILES:=gen-[go]*}"

test_expect_success 'set up' '
	use_two_shards &&
	snuba-migrate up -q &&
	start_api SNUBA_API_CACHE_MS=0 SNUBA_API_QUERY_LOG=off --no-auth
'

# snuba-clusters(5) says which answers depend on how the rows are spread.
test_expect_success 'at least 99% of the answers are the same' '
	first=http://127.0.0.1:$(port_of cluster/shard1) &&
	"$SNUBA_SOURCE/t/helper/replay-on-shards.py" "$SNUBA_SHARED/conformance" \
		"$first,http://127.0.0.1:$(port_of cluster/shard2)" --clickhouse "$first" \
		--api "$api" --cache-ttl 0 --at-least 99 --only "${SNUBA_TEST_ONLY:-*}" \
		--user writer --password "$(cat cluster/password)" --database snuba \
		"$SNUBA_SHARED"/conformance/api/${SNUBA_TEST_FILES:-*}.jsonl.gz &&
	stop_api
'

test_done
