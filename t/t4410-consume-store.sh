#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-consume and snuba-insert: from files into ClickHouse'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"

consume='snuba-consume --storage outcomes_raw --patience 60s'

test_expect_success 'a first load starts the engine, and fills the table and its rollups' '
	outcomes 1 3000 | $consume --max-batch-size 1000 &&
	has_outcomes 1 3000
'

test_expect_success 'what is really sent twice is stored twice' '
	forget &&
	outcomes 1 10 >ten &&
	$consume ten && $consume --max-batch-size 10 ten ten &&
	test_prints 30 ch "SELECT sum(times_seen) FROM outcomes_hourly_local"
'

test_expect_success 'bad lines go to the quarantine whole, and the good ones land' '
	forget &&
	forget errors_local &&
	outcomes 1 5 | sed "3s/}\$/]/" >in &&
	test_expect_code 1 $consume in 2>err &&
	test_has "in:3: " err &&
	test_has "5 read = 4 stored + 0 skipped + 0 forwarded + 1 quarantined" err &&
	has_outcomes 1 5 "number != 3" &&
	test_prints "$(sed -n 3p in)" ch "SELECT payload FROM quarantine_local FORMAT TSVRaw"
'

test_expect_success 'mended with jq, they replay, each to its own storage' '
	events 1 1 | sed "s/]\$/}/" | test_expect_code 1 snuba-consume --storage errors &&
	snuba-query -o jsonl "MATCH (quarantine) SELECT storage, topic, partition, offset, ts, headers,
		key, payload, payload_base64" >kept &&
	jq -c ".payload |= .[:-1] + if .[:1] == \"[\" then \"]\" else \"}\" end" kept |
		snuba-consume --envelope &&
	has_outcomes 1 5 &&
	test_prints 1 ch "SELECT count() FROM errors_local"
'

test_expect_success 'envelopes for two storages in turn still make one batch for each' '
	forget && forget errors_local &&
	outcomes 1 20 | jq -c "{storage: \"outcomes_raw\", payload: .}" >odd &&
	events 1 20 | jq -c "{storage: \"errors\", payload: .}" >even &&
	paste -d "\n" odd even >in &&
	snuba-consume --envelope --max-batch-time-ms 100000 in &&
	has_outcomes 1 20 &&
	test_prints "20	0" ch "SELECT rows, max_block_number - min_block_number FROM system.parts
		WHERE table = '"'errors_local'"' AND active AND rows"
'

test_expect_success 'rows that are past their retention are counted and reported' '
	events 1 2 | sed "s/$(date -u +%F)/2020-01-01/" | snuba-consume --storage errors 2>err &&
	test_has "2 already past their retention" err
'

test_expect_success 'events and replacements in one file are applied in order' '
	forget errors_local &&
	{ events 1 3 7 && events 4 4 8 && delete_group 7 && delete_group 9 && events 5 6 9; } >in &&
	snuba-consume --storage errors in &&
	test_prints "[8,9,9]" ch "SELECT arraySort(groupArray(group_id)) FROM errors_local FINAL
		WHERE NOT deleted"
'

test_expect_success 'a batch may span more than 100 partitions' '
	forget errors_local &&
	events 1 150 | awk "{ sub(/:90,/, \":\" 90 + NR \",\"); print }" | snuba-consume --storage errors &&
	test_prints 150 ch "SELECT uniqExact(_partition_id) FROM errors_local"
'

test_expect_success 'rows that a constraint refuses are set aside, and the rest land once' '
	forget &&
	ch "ALTER TABLE outcomes_raw_local ADD CONSTRAINT lucky CHECK quantity % 10000 != 13" &&
	outcomes 1 20000 >in &&
	test_expect_code 1 $consume in 2>err &&
	ch "ALTER TABLE outcomes_raw_local DROP CONSTRAINT lucky" &&
	grep "in:10013: .*lucky" err &&
	has_outcomes 1 20000 "number % 10000 != 13" &&
	test_prints "[13,10013]" ch "SELECT arraySort(groupArray(offset)) FROM quarantine_local"
'

test_expect_success 'so are rows that a view refuses, however deep it lies' '
	forget &&
	ch "CREATE TABLE middle (n UInt32) ENGINE = Null" &&
	ch "CREATE TABLE last (n UInt32) ENGINE = MergeTree ORDER BY n
		SETTINGS non_replicated_deduplication_window = 100000" &&
	ch "CREATE MATERIALIZED VIEW one TO middle AS SELECT quantity AS n FROM outcomes_raw_local" &&
	ch "CREATE MATERIALIZED VIEW two TO last AS SELECT n + throwIf(middle.n = 5) AS n FROM middle" &&
	test_expect_code 1 $consume ten &&
	test_prints "9	50" ch "SELECT count(), sum(n) FROM last" &&
	test_prints 0 ch "SELECT count() - uniqExact(quantity) FROM outcomes_raw_local" &&
	test_prints 5 ch "SELECT offset FROM quarantine_local"
'

test_expect_success 'so are rows that an index refuses, or that are refused only together' '
	forget &&
	ch "ALTER TABLE outcomes_raw_local ADD INDEX odd intDiv(1, quantity - 20) TYPE minmax" &&
	ch "CREATE MATERIALIZED VIEW three TO middle AS SELECT throwIf(countIf(quantity IN (13, 14)) = 2) AS n
		FROM outcomes_raw_local" &&
	outcomes 17 24 | test_expect_code 1 $consume 2>err &&
	test_has "<stdin>:4: " err &&
	has_outcomes 17 24 "number != 20" &&
	outcomes 9 16 | test_expect_code 1 $consume 2>err &&
	test_has "<stdin>:6: refused together with its neighbours" err &&
	test_has "8 read = 6 stored + 0 skipped + 0 forwarded + 2 quarantined" err &&
	ch "DROP VIEW three" && ch "ALTER TABLE outcomes_raw_local DROP INDEX odd"
'

test_expect_success 'a rollup that would not drop a repeat is refused at the start' '
	ch "ALTER TABLE last MODIFY SETTING non_replicated_deduplication_window = 0" &&
	test_expect_code 3 $consume ten 2>err &&
	test_has "table \"last\"" err &&
	ch "DROP VIEW one"
'

test_expect_success 'a batch file is stored once, even when ClickHouse has forgotten it' '
	forget &&
	outcomes 1 300 | $consume --emit batches --max-batch-size 100 >batches &&
	snuba-insert batches &&
	snuba-insert <batches 2>err &&
	test_has "skipped 3 of 3 batches" err &&
	has_outcomes 1 300 &&
	forget &&
	snuba-insert batches &&
	test_prints 0 ch "SELECT count() FROM outcomes_raw_local" &&
	snuba-insert --again batches &&
	has_outcomes 1 300
'

test_expect_success 'a cut or damaged batch is refused whole, and its neighbours are stored' '
	forget &&
	for n in 0 1 2 3; do
		outcomes ${n}01 $((n + 1))00 | $consume --emit batches >batch$n || return 1
	done &&
	printf XXXX | dd of=batch1 bs=1 seek=200 conv=notrunc 2>/dev/null &&
	cat batch0 batch1 batch2 batch3 | head -c -1 >batches &&
	test_expect_code 1 snuba-insert batches 2>err &&
	test_has "batches: batch 2: " err &&
	test_has "batches: batch 4: " err &&
	has_outcomes 1 300 "number NOT BETWEEN 101 AND 200" &&
	test_expect_code 1 snuba-insert ten
'

test_expect_success '"too many parts" is waited out' '
	forget &&
	ch "ALTER TABLE outcomes_hourly_local MODIFY SETTING max_parts_in_total = 0" &&
	start load $consume ten &&
	test_eventually 60 grep "waiting: .*Too many parts" load.err &&
	ch "ALTER TABLE outcomes_hourly_local RESET SETTING max_parts_in_total" &&
	finish load &&
	test_has "working again" load.err &&
	has_outcomes 1 10
'

test_expect_success 'replies that get lost double nothing' '
	forget &&
	use_engine_as_server &&
	start_proxy &&
	echo drop=0.4 >proxy/mode &&
	outcomes 1 500 | sed 77s/^/x/ >in &&
	test_expect_code 1 env $via_proxy $consume --max-batch-size 100 in &&
	test_has dropped proxy/log &&
	has_outcomes 1 500 "number != 77" &&
	test_prints 1 ch "SELECT count() FROM quarantine_local"
'

test_expect_success 'when patience runs out, it says where the load stopped' '
	echo drop=1 >proxy/mode &&
	test_expect_code 3 env $via_proxy $consume --patience 200ms ten 2>err &&
	test_has "gave up" err &&
	test_has "ten:1: lines from here on may not be stored" err
'

test_expect_success 'a server that is down, or a wrong password, fails at once' '
	echo down >proxy/mode &&
	test_expect_code 3 env $via_proxy $consume ten 2>err &&
	test_lacks waiting err &&
	test_expect_code 3 env CLICKHOUSE_PASSWORD=hunter2 $consume --follow ten 2>err &&
	test_has "password" err &&
	test_lacks hunter2 err
'

test_done
