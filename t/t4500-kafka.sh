#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-consume on a real Kafka'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
test_need_kafka

SNUBA_KAFKA_OPTIONS='topic.metadata.refresh.interval.ms=300 heartbeat.interval.ms=200'
export SNUBA_KAFKA_OPTIONS="$SNUBA_KAFKA_OPTIONS fetch.wait.max.ms=50"

# The command that stores the outcomes of a topic, in a group of the same name.
consume() {
	echo "snuba-consume --storage outcomes_raw --raw-events-topic $1 --consumer-group $1"
}

# An item of organization 5 and project 6, for 34 of category 12 under key 9.
item() {
	echo CAUQBhogMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDEiEDAxMjM0NTY3ODlhYmNkZWYoATIGCIDiz6oG
	echo oAYeqgYGCIDiz6oG8gYICgQIDBAiEAk=
}

transaction() {
	events 1 1 | jq -c --argjson now "$(date +%s)" '.[2].data += {type: "transaction",
		transaction: "/", timestamp: $now, start_timestamp: $now,
		contexts: {trace: {trace_id: ("1" * 32), span_id: ("1" * 16), op: "x"}}}'
}

test_expect_success 'setup' '
	start_kafka &&
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	snuba-migrate topics >/dev/null &&
	start_proxy
'

test_expect_success '--exit-at-end drains a topic, and the books of each partition balance' '
	create_topic drain 3 &&
	outcomes 1 1000 | produce drain -p 0 &&
	{ outcomes 1001 1200 && echo bad; } | produce drain -p 2 &&
	test_expect_code 1 $(consume drain) --exit-at-end --max-batch-size 300 2>err &&
	test_has "drain[2]@200: " err &&
	test_has "drain[0]: 1000 read = 1000 stored + 0 skipped + 0 forwarded + 0 quarantined" err &&
	test_has "drain[2]: 201 read = 200 stored + 0 skipped + 0 forwarded + 1 quarantined" err &&
	has_committed drain drain 1201 &&
	$(consume drain) --exit-at-end &&
	has_outcomes 1 1200 &&
	test_prints "drain	2	200	bad" ch "SELECT topic, partition, offset, payload FROM quarantine_local"
'

test_expect_success '--emit reads from the group'"'"'s offsets, and leaves them alone' '
	outcomes 7 7 | produce drain -p 1 &&
	$(consume drain) --exit-at-end --emit rows >out &&
	test_prints 7 jq .quantity out &&
	has_committed drain drain 1201
'

test_expect_success 'replacements and the commit log wait for the rows before them' '
	delete_group 1 >replacement &&
	{ events 1 200 && cat replacement; } | produce events &&
	echo hold >proxy/mode &&
	start errors env $via_proxy snuba-consume --storage errors --consumer-group snuba-consumers \
		--auto-offset-reset=earliest --max-batch-time-ms 750 --no-strict-offset-reset \
		--health-check-file health --max-poll-interval-ms 300000 --use-rust-processor \
		--exit-at-end &&
	test_eventually 60 grep held proxy/log &&
	read_topic event-replacements >out && test_must_be_empty out &&
	read_topic snuba-commit-log >out && test_must_be_empty out &&
	rm health && test_eventually 60 test -f health &&
	: >proxy/mode &&
	finish errors &&
	test_prints 200 ch "SELECT count() FROM errors_local" &&
	test_prints "1 $(cat replacement)" read_topic event-replacements -f "%k %s\n"
'

test_expect_success 'the commit log has upstream'"'"'s form' '
	test_prints events:0:snuba-consumers read_topic snuba-commit-log -f "%k\n" &&
	read_topic snuba-commit-log >record &&
	jq -e --argjson ms "$(read_topic events -o -1 -f %T)" \
		". == {offset: 201, orig_message_ts: (\$ms / 1000), received_p99: 1700000199}" record
'

test_expect_success 'a dead letter is the message as it came, with its place' '
	echo "k:{broken" | produce group-attributes -K : -H colour=red &&
	test_expect_code 1 snuba-consume --storage group_attributes --exit-at-end --all &&
	test_prints "k {broken colour=red,original_partition=0,original_offset=0" \
		read_topic snuba-dead-letter-group-attributes -f "%k %s %h\n"
'

test_expect_success 'the quarantine keeps a key and headers that are not UTF-8, and they replay' '
	forget &&
	printf "k\377:bad\n" | produce drain -p 1 -K : -H "$(printf "h=\376")" &&
	test_expect_code 1 $(consume drain) --exit-at-end &&
	snuba-query -o jsonl "MATCH (quarantine) SELECT storage, key, key_base64, headers,
		headers_base64, payload" >kept &&
	test_expect_code 1 snuba-consume --envelope --rejects again kept &&
	test_prints "[\"a/8=\",[\"aA==\",\"/g==\"]]" jq -c "[.key_base64, .headers_base64]" again
'

test_expect_success 'a replacement that its topic will never take is set aside, and the rest go on' '
	forget errors_local &&
	create_topic huge && create_topic huge-replacements && create_topic huge-log &&
	delete_group 2 | jq -c ".[2].group_ids = [range(300000)]" >huge &&
	{ delete_group 1 && cat huge && delete_group 3 && events 1 2; } |
		produce huge -z zstd -X message.max.bytes=9000000 &&
	test_expect_code 1 snuba-consume --storage errors --consumer-group huge --raw-events-topic huge \
		--replacements-topic huge-replacements --commit-log-topic huge-log \
		--exit-at-end 2>err &&
	test_has "huge[0]@1: cannot write to topic \"huge-replacements\": " err &&
	test_has "5 read = 2 stored + 0 skipped + 2 forwarded + 1 quarantined" err &&
	read_topic huge-replacements >out &&
	test_prints "[[1],[3]]" jq -sc "map(.[2].group_ids)" out &&
	ch "SELECT payload FROM quarantine_local FORMAT TSVRaw" | test_cmp huge -
'

test_expect_success 'the markers of transactions are committed too, so that no lag is left' '
	forget &&
	create_topic marked &&
	outcomes 1 10 | produce marked -X transactional.id=test &&
	$(consume marked) --exit-at-end --max-batch-size 10 &&
	has_committed marked marked 11 &&
	has_outcomes 1 10
'

test_expect_success 'a topic that does not exist yet is waited for' '
	forget &&
	start late $(consume late) --auto-offset-reset latest --max-batch-time-ms 50 &&
	test_eventually 60 grep "waiting: the topic does not exist" late.err &&
	create_topic late &&
	test_eventually 60 grep "working again" late.err &&
	outcomes 1 10 | produce late &&
	test_eventually 60 has_committed late late 10
'

test_expect_success 'a partition that is added is read from its start, even with "latest"' '
	signal late STOP &&
	kafka-tool grow late 2 &&
	outcomes 11 20 >more &&
	test_eventually 60 produce late -p 1 -l more &&
	signal late CONT &&
	test_eventually 60 has_committed late late 20 &&
	finish late TERM &&
	has_outcomes 1 20
'

test_expect_success 'an expired offset resumes at the oldest message, and the loss is reported' '
	outcomes 21 40 | produce late -p 0 &&
	kafka-tool expire late 0 15 &&
	start late $(consume late) --auto-offset-reset latest --max-batch-time-ms 50 &&
	test_eventually 60 has_committed late late 40 &&
	finish late TERM &&
	test_has "late[0]: offsets 10 to 14 expired" late.err &&
	has_outcomes 1 40 "number NOT BETWEEN 21 AND 25"
'

test_expect_success 'a new group with "latest" records where it starts' '
	$(consume late) --consumer-group fresh --auto-offset-reset latest --exit-at-end &&
	has_committed late fresh 40 &&
	test_expect_code 3 $(consume late) --consumer-group strict --auto-offset-reset error
'

test_expect_success 'SIGTERM flushes, commits and exits' '
	forget &&
	create_topic term &&
	{ outcomes 1 10 && echo bad && outcomes 11 12; } | produce term &&
	start term $(consume term) --max-batch-time-ms 1000000 --max-batch-size 11 &&
	test_eventually 60 has_committed term term 11 &&
	finish term TERM &&
	has_committed term term 13 &&
	has_outcomes 1 12
'

test_expect_success 'a ClickHouse that is down, or slower than the poll interval, is waited out' '
	forget &&
	create_topic slow &&
	outcomes 1 100 | produce slow &&
	echo down >proxy/mode && : >proxy/log &&
	start slow env $via_proxy $(consume slow) --max-poll-interval-ms 2000 --exit-at-end &&
	test_eventually 60 grep waiting slow.err &&
	echo hold >proxy/mode &&
	test_eventually 60 grep held proxy/log &&
	sleep 3 &&
	: >proxy/mode &&
	finish slow &&
	has_outcomes 1 100
'

test_expect_success LONG 'so is one that dies under load and stays down for over a minute' '
	forget &&
	create_topic outage 2 &&
	start outage $(consume outage) --max-poll-interval-ms 10000 --health-check-file alive &&
	outcomes 1 1000 | produce outage &&
	test_eventually 60 has_committed outage outage 1000 &&
	outcomes 1001 50000 | produce outage &&
	kill_engine &&
	outcomes 50001 51000 | produce outage &&
	test_eventually 120 grep "waiting: .*([6-9][0-9] s so far)" outage.err &&
	rm alive && test_eventually 60 test -f alive &&
	snuba-engine start &&
	test_eventually 120 has_committed outage outage 51000 &&
	finish outage TERM &&
	test_has "working again" outage.err &&
	has_outcomes 1 51000
'

test_expect_success 'told to stop while ClickHouse is down, it does so at once if it has read nothing' '
	echo down >proxy/mode &&
	start idle env $via_proxy $(consume slow) &&
	test_eventually 60 grep waiting idle.err &&
	finish idle TERM
'

test_expect_success 'a batch that was begun is finished under its token, with what remains of it' '
	forget &&
	create_topic begun &&
	outcomes 1 100 | produce begun &&
	echo drop=1 >proxy/mode && : >proxy/log &&
	start begun env $via_proxy $(consume begun) --exit-at-end --patience 1ms &&
	test_expect_code 3 finish begun &&
	kafka-tool offsets begun begun >offsets &&
	test_has "0 0 snuba1 100 " offsets &&
	outcomes 101 200 | produce begun &&
	kafka-tool expire begun 0 30 &&
	$(consume begun) --exit-at-end &&
	has_outcomes 1 200
'

test_expect_success 'one of another release is in doubt, or refused if it cannot be read' '
	forget &&
	kafka-tool commit begun begun 0 100 "snuba1 150 $(date +%s) $(printf %032d 1) 42" &&
	$(consume begun) --exit-at-end 2>err &&
	test_has "begun[0]: offsets 100 to 149 are in doubt" err &&
	has_outcomes 101 200 &&
	kafka-tool commit begun begun 0 100 "snuba2 what" &&
	test_expect_code 3 $(consume begun) --exit-at-end
'

test_expect_success 'one that reaches past the end of a topic that was cut takes in no new message' '
	forget &&
	recipe=$(cut -d " " -f 7 offsets) &&
	kafka-tool commit begun begun 0 190 "snuba1 250 $(date +%s) $(printf %032d 2) $recipe" &&
	$(consume begun) --exit-at-end 2>err &&
	test_has "offsets 190 to 249 are in doubt: the topic was cut" err &&
	kafka-tool commit begun begun 0 200 "snuba1 250 $(date +%s) $(printf %032d 2) $recipe" &&
	start cut $(consume begun) --max-batch-time-ms 50 &&
	test_eventually 60 grep "in doubt" cut.err &&
	outcomes 201 210 | produce begun &&
	test_eventually 60 has_committed begun begun 210 &&
	finish cut TERM &&
	has_outcomes 191 210
'

test_expect_success 'one row in 10,000 is refused by ClickHouse, and the rest land once' '
	forget &&
	create_topic refused 2 &&
	outcomes 1 30000 | produce refused &&
	ch "ALTER TABLE outcomes_raw_local ADD CONSTRAINT lucky CHECK quantity % 10000 != 13" &&
	test_expect_code 1 $(consume refused) --exit-at-end --max-batch-size 4000 &&
	ch "ALTER TABLE outcomes_raw_local DROP CONSTRAINT lucky" &&
	has_outcomes 1 30000 "number % 10000 != 13" &&
	test_prints 3 ch "SELECT count() FROM quarantine_local WHERE error LIKE '"'%lucky%'"'"
'

test_expect_success 'SASL over TLS works, and a wrong password exits 3 without showing it' '
	forget &&
	secure="env KAFKA_SECURITY_PROTOCOL=SASL_SSL KAFKA_SSL_CA_PATH=kafka/cert.pem
		KAFKA_SASL_MECHANISM=PLAIN KAFKA_SASL_USERNAME=snuba DEFAULT_BROKERS=$kafka_secure" &&
	$secure KAFKA_SASL_PASSWORD=kafka-secret $(consume slow) --consumer-group tls --exit-at-end &&
	has_outcomes 1 100 &&
	test_expect_code 3 $secure KAFKA_SASL_PASSWORD=hunter2 timeout 60 $(consume slow) 2>err &&
	test_has "Invalid username or password" err &&
	test_expect_code 3 env CLICKHOUSE_PASSWORD=hunter2 timeout 60 $(consume slow) 2>>err &&
	test_has CLICKHOUSE_PASSWORD err &&
	test_lacks hunter2 err
'

test_expect_success '--all reads each topic in its own group, and a stalled storage stops no other' '
	forget && forget errors_local &&
	ch "ALTER TABLE errors_local MODIFY SETTING max_parts_in_total = 0" &&
	events 201 300 | produce events &&
	start all snuba-consume --all --max-batch-time-ms 50 &&
	test_eventually 120 grep "errors (topic \"events\"): waiting: .*Too many parts" all.err &&
	outcomes 1 10 | produce outcomes &&
	outcomes 11 20 | produce outcomes-billing &&
	test_eventually 120 has_committed outcomes snuba-consumers 10 &&
	test_eventually 120 has_committed outcomes-billing snuba-consumers 10 &&
	has_outcomes 1 20 &&
	ch "ALTER TABLE errors_local RESET SETTING max_parts_in_total" &&
	test_eventually 120 has_committed events snuba-consumers 301 &&
	test_prints 100 ch "SELECT count() FROM errors_local"
'

test_expect_success 'it derives accepted outcomes from items, and stores those too' '
	item | base64 -d >item.bin &&
	produce snuba-items item.bin &&
	test_eventually 120 has_committed outcomes-billing snuba-consumers 11 &&
	read_topic outcomes-billing -o -1 >out &&
	test_prints "[5,6,0,9,12,34]" jq -c "[.org_id, .project_id, .outcome, .key_id, .category, .quantity]" out &&
	test_eventually 120 has_committed snuba-items eap_items_group 1 &&
	finish all TERM
'

test_expect_success 'when one job dies, the process ends' '
	echo bad | produce outcomes &&
	test_expect_code 3 timeout 120 snuba-consume --all --rejects /dev/full 2>err &&
	test_has "cannot write /dev/full" err
'

test_expect_success 'errors and transactions may share a topic, under their two groups' '
	forget errors_local transactions_local &&
	create_topic both &&
	{ events 1 3 && transaction; } | produce both &&
	snuba-consume --all --storage errors --storage transactions --raw-events-topic both \
		--exit-at-end 2>err &&
	test_has "errors: both[0]: 4 read = 3 stored + 1 skipped" err &&
	test_has "transactions: both[0]: 4 read = 1 stored + 3 skipped" err &&
	has_committed both snuba-consumers 4 &&
	has_committed both transactions_group 4
'

test_done
