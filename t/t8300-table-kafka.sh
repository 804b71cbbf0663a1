#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Scuba tables from Kafka'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-scuba.sh"
test_need_kafka

test_expect_success 'setup' '
	start_kafka && create_topic logs 2 && use_engine_as_server && snuba-migrate up >/dev/null &&
	start_proxy &&
	seq 2000 | jq -c "{n: ., \"k\\(. % 7)\": 1}" | produce logs &&
	echo "[{\"n\":2001},{\"n\":2002}]" | produce logs
'

test_expect_success 'a batch whose reply was lost in a crash is stored once' '
	consume="snuba-consume --table logs --consumer-group g --group-instance-id one --max-batch-size 300" &&
	echo drop=1 >proxy/mode && start first env $via_proxy $consume &&
	test_eventually 90 grep -q dropped proxy/log && crash first &&
	test $(rows "SELECT count() FROM logs") -lt 2002 &&
	$consume --exit-at-end && has_committed logs g 2001 &&
	answers "SELECT count(), uniqExact(n), sum(k0) FROM logs" 2002,2002,285
'

test_expect_success 'a row that ClickHouse refuses is set aside' '
	ch "SHOW TABLES" | grep ^scuba_rows_logs >table &&
	ch "ALTER TABLE $(cat table) ADD CONSTRAINT modern CHECK toYear(time) > 2020" &&
	printf "{\"n\":%d,\"time\":%d}\n" 2003 $(date +%s) 2004 1500000000 | produce logs -p 0 &&
	test_expect_code 1 $consume --exit-at-end &&
	answers "SELECT count(), max(n) FROM logs" 2003,2003 &&
	test_prints 1 ch "SELECT count() FROM quarantine_local WHERE error LIKE '\''%modern%'\''"
'

test_expect_success 'a subscription on the table can wait for its consumer' '
	run="snuba-subscribe run --once --delay 0 --patience 1s --followed-consumer-group g
		--raw-events-topic logs" &&
	snuba-subscribe add --resolution 1s --window 1h "SELECT max(n) AS n FROM logs" &&
	echo "{\"n\":2005,\"time\":$(($(date +%s) - 5))}" | produce logs &&
	test_expect_code 1 $run >out 2>err &&
	test_has "consumer group \"g\" is behind or dead" err &&
	test_must_be_empty out &&
	$consume --exit-at-end && $run >out &&
	test_prints "[2005]" jq -sc "map(.payload.result.data[0].n) | unique" out
'

test_done
