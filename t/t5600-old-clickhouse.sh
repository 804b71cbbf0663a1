#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='the tables and the queries work on an older ClickHouse, such as 25.8'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

# pip download --no-deps chdb==3.7.2 gives a wheel with 25.8.  Unzip it, and name the folder.
if test -z "${SNUBA_TEST_CHDB_WHEEL-}"; then
	skip_all="skipped: SNUBA_TEST_CHDB_WHEEL is not set"
	test_done
fi
test_need_shared
. "$SNUBA_SOURCE/t/lib-api.sh"

stop_server() {
	test -z "${server_pid-}" || kill -9 "$server_pid"
	server_pid=
}
trap 'test_status=$?; kill_api; stop_server; (exit $test_status); die' EXIT
cleanup stop_server

test_expect_success 'set up' '
	export CLICKHOUSE_HOST=127.0.0.1 CLICKHOUSE_HTTP_PORT=$(free_port) CLICKHOUSE_USER=default \
		CLICKHOUSE_PASSWORD=unused CLICKHOUSE_DATABASE=snuba &&
	{ TZ=UTC "$SNUBA_SOURCE/t/helper/wheel-server.py" "$SNUBA_TEST_CHDB_WHEEL" data $CLICKHOUSE_HTTP_PORT & } &&
	server_pid=$! &&
	test_eventually 60 snuba-migrate status 2>/dev/null
'

test_expect_success 'up makes the tables of upstream' '
	migrate_cleanly &&
	same_as_upstream
'

test_expect_success 'a view is replaced, and a batch retried across that is stored once' '
	insert="INSERT INTO outcomes_raw_local (timestamp) VALUES (2000000000)" &&
	ch "DROP VIEW outcomes_mv_hourly_local_v2" &&
	ch "CREATE MATERIALIZED VIEW outcomes_mv_hourly_local_v2 TO outcomes_hourly_local AS
		SELECT timestamp, toUInt64(1) AS times_seen FROM outcomes_raw_local" &&
	ch "$insert" "insert_deduplication_token=a&deduplicate_blocks_in_dependent_materialized_views=1" &&
	migrate_cleanly &&
	test_has "the view differs" up.out &&
	ch "$insert" "insert_deduplication_token=a&deduplicate_blocks_in_dependent_materialized_views=1" &&
	ch "$insert" insert_deduplication_token=b &&
	test_prints 2 ch "SELECT sum(times_seen) FROM outcomes_hourly_local"
'

# The order among ties in topK() differs from release to release.
test_expect_success 'at least 99% of the recorded answers are the same' '
	start_api SNUBA_API_CACHE_MS=0 SNUBA_API_QUERY_LOG=off --no-auth &&
	"$SNUBA_SHARED/conformance/replay.py" --api "$api" --cache-ttl 0 --at-least 99 \
		--clickhouse "http://127.0.0.1:$CLICKHOUSE_HTTP_PORT" --database snuba \
		"$SNUBA_SHARED"/conformance/api/*.jsonl.gz &&
	stop_api
'

test_done
