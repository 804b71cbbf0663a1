#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2086,SC2154
test_description='snuba-subscribe on real Kafka: no period is missing, and no zero is false

With SNUBA_TEST_UPSTREAM and SNUBA_TEST_UPSTREAM_PYTHON, also beside upstream.'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lib-subscribe.sh"
trap 'test_status=$?; kill_api; stop_started; stop_engines; (exit $test_status); die' EXIT
test_need_kafka
test -n "${SNUBA_TEST_UPSTREAM-}" && test -n "${SNUBA_TEST_UPSTREAM_PYTHON-}" &&
	test_set_prereq UPSTREAM

SNUBA_KAFKA_OPTIONS='session.timeout.ms=4000 heartbeat.interval.ms=300'
export SNUBA_KAFKA_OPTIONS="$SNUBA_KAFKA_OPTIONS topic.metadata.refresh.interval.ms=1000"
run='snuba-subscribe run --entity requests --consumer-group alerts --patience 2s --schedule-ttl 2'
consume='snuba-consume --storage requests --consumer-group loaders --auto-offset-reset earliest
	--max-batch-time-ms 200'

# send COUNT [KCAT_OPTION...]: messages dated a little ahead, so that a slow machine does not make
# them late.  Their time is then $sent.
send() {
	sent=$(($(date +%s) + 4)) messages=$1 && shift &&
		requests $sent a $messages | produce requests "$@"
}

# Every subscription has the result that ends at this time, or a later one.
has_reached() {
	sleep 0.3 && read_topic requests-results >delivered &&
		results "map(select(ends >= $1).payload.subscription_id) | unique | length" delivered |
		grep -qx "$(wc -l <ids)"
}

reaches() {
	test_eventually 120 has_reached "$1"
}

last_delivered() {
	read_topic requests-results | results "map(ends) | max"
}

# No period is missing, and each result counts what its second holds now.
all_is_well() {
	reaches "$1" && is_unbroken 1 delivered &&
		ch "SELECT toUnixTimestamp(time) + 1 AS end, count() AS n FROM requests GROUP BY end" \
			default_format=JSONEachRow >counts &&
		results '($counts | map({key: "\(.end)", value: .n}) | from_entries) as $n |
			.[] | select(.payload.result.data != [{n: ($n["\(ends)"] // 0)}])' \
			--slurpfile counts counts delivered >wrong &&
		test_must_be_empty wrong
}

explains() {
	snuba-subscribe why "$(head -n 1 ids)" | grep -F "$1"
}

has_said() {
	test "$(grep -cF "$2" "$1.err")" -ge "${3-1}"
}

test_expect_success 'setup' '
	start_kafka &&
	prepare_for_upstream &&
	declare_requests "default_topic: requests, consumer_group: loaders,
		more_topics: [requests-more], commit_log_topic: requests-log, subscription_delay_seconds: 0,
		subscription_result_topic: requests-results" &&
	use_engine_as_server &&
	snuba-migrate up --quiet &&
	create_topic requests && create_topic requests-log && create_topic requests-results &&
	start_proxy &&
	for n in 1 2 3 4 5 6; do
		snuba-subscribe add --resolution 1s "MATCH (requests) SELECT count() AS n" || return 1
	done >ids &&
	start consumer $consume &&
	start one env $via_proxy $run
'

test_expect_success 'a topic that has never had a message yields zeros' '
	all_is_well $(($(date +%s) + 1))
'

test_expect_success 'time goes on after the last message' '
	send 3 && all_is_well $((sent + 2)) &&
	test_prints "[3]" results "map(.payload.result.data[0].n | select(. > 0)) | unique" delivered &&
	test_prints true results "length == (unique | length)" delivered &&
	snuba-subscribe list --check
'

test_expect_success 'a result has its subscription for a key' '
	read_topic requests-results -J | jq -se "all(.key == (.payload | fromjson).payload.subscription_id)"
'

test_expect_success 'a dead consumer is a stall, and yields no zeros' '
	crash consumer &&
	send 5 && stuck=$(date +%s) &&
	test_eventually 60 has_said one "stalled: consumer group \"loaders\" is behind or dead" &&
	test_eventually 60 explains "yet to store 5 messages of requests[0]" &&
	test_eventually 60 eval "test \$(date +%s) -gt $((sent + 2))" &&
	test $(last_delivered) -le $stuck
'

test_expect_success 'a run from cron sees that stall too' '
	test_expect_code 1 snuba-subscribe run --once --patience 1s >out 2>err &&
	test_must_be_empty out &&
	test_has "behind or dead" err
'

test_expect_success 'when the consumer is back, the periods that waited run' '
	start consumer $consume &&
	all_is_well $((sent + 1)) &&
	test_has "requests: working again" one.err &&
	snuba-subscribe run --once >out &&
	test_prints 6 results "map(.payload.subscription_id) | unique | length" out
'

test_expect_success 'kill -9 loses nothing' '
	send 2 && crash one && send 4 &&
	start one env $via_proxy $run &&
	all_is_well $((sent + 1))
'

test_expect_success 'an outage of ClickHouse loses nothing, nor does a crash during it' '
	echo down >proxy/mode &&
	send 6 &&
	test_eventually 60 has_said one "requests: waiting:" &&
	: >proxy/mode &&
	all_is_well $((sent + 1)) &&
	echo down >proxy/mode &&
	send 7 && crash one && : >one.err &&
	start one env $via_proxy $run &&
	test_eventually 60 has_said one "waiting:" &&
	: >proxy/mode &&
	all_is_well $((sent + 1))
'

test_expect_success 'growth from 1 to 4 partitions loses nothing' '
	kafka-tool grow requests 4 &&
	test_eventually 60 eval "kcat -b $DEFAULT_BROKERS -L -t requests | grep -q \"partition 3\"" &&
	send 8 -p 2 && send 9 -p 3 &&
	all_is_well $((sent + 2))
'

test_expect_success 'a backlog in a further topic of the stream holds time too' '
	create_topic requests-more &&
	sent=$(($(date +%s) + 4)) && requests $sent b 5 | produce requests-more &&
	test_eventually 60 explains "yet to store 5 messages of requests-more[0]" &&
	test_eventually 60 eval "test \$(date +%s) -gt $((sent + 2))" &&
	$consume --raw-events-topic requests-more --exit-at-end &&
	all_is_well $((sent + 1)) &&
	test_lacks "the commit log says" one.err
'

test_expect_success 'a subscription that is added meanwhile runs from then on' '
	snuba-subscribe add --resolution 1s "MATCH (requests) SELECT count() AS n" >>ids &&
	added=$(date +%s) &&
	all_is_well $((added + 3)) &&
	results "map(select(.payload.subscription_id == \"$(tail -n 1 ids)\") | ends) | min" \
		delivered >first &&
	test $(cat first) -le $((added + 1))
'

test_expect_success 'two processes share the work, and one takes over the other'\''s' '
	for n in $(seq 14); do
		snuba-subscribe add --resolution 1s "MATCH (requests) SELECT count() AS n" || return 1
	done >>ids &&
	start two $run --every-result &&
	test_eventually 60 has_said one "of 2 in group" &&
	test_eventually 60 has_said two "of 2 in group" &&
	send 10 && all_is_well $((sent + 1)) &&
	shared=$(results "map(.payload.subscription_id) | unique | length" two.out) &&
	test $shared -gt 0 && test $shared -lt 21 &&
	crash one &&
	send 11 && all_is_well $((sent + 1)) &&
	test_prints 21 results "map(.payload.subscription_id) | unique | length" two.out
'

test_expect_success LONG 'a restart of Kafka loses nothing' '
	{ finish kafka TERM || :; } &&
	test_eventually 90 has_said two "cannot describe group" &&
	start_kafka &&
	send 12 && all_is_well $((sent + 1))
'

test_expect_success 'a clean stop and start repeats nothing' '
	finish two TERM &&
	stopped=$(last_delivered) &&
	start one $run && all_is_well $((stopped + 3)) && finish one TERM &&
	test_prints true results "map(select(ends >= $stopped - 1)) | length == (unique | length)" \
		delivered
'

test_expect_success 'a result that Kafka will never take affects no other' '
	big=$(snuba-subscribe add --resolution 2s \
		"MATCH (requests) SELECT range(count() + 300000) AS n") &&
	start one $run &&
	test_eventually 60 has_said one "subscription $big fails" &&
	all_is_well $(($(date +%s) + 1)) &&
	test_expect_code 1 snuba-subscribe list --check >out &&
	test_has $big out &&
	finish one TERM && finish consumer TERM
'

# What follows is on Sentry's own entities, with the subscriptions in Redis.
t0=$(($(date +%s) / 3600 * 3600 - 7200))

# post URL DATASET/ENTITY QUERY JSON
post() {
	body "$3" "$(jq -n "{project_id: 1, time_window: 300, resolution: 60} + $4")" |
		curl -sSf --noproxy '*' -H 'Content-Type: application/json' --data-binary @- \
			"$1/$2/subscriptions" | jq -r .subscription_id
}

subscribe_through() {
	for project in 1 2 3 4; do
		post $1 events/events "MATCH (events) SELECT count() AS n" "{project_id: $project}" || return
	done &&
		post $1 events/events "MATCH (events) SELECT uniq(group_id) AS issues, avg(group_id) AS mean
			WHERE platform = 'go'" "{resolution: 120, time_window: 600}" &&
		post $1 events/events "MATCH (events) SELECT max(timestamp) AS t BY platform WHERE platform = 'c'" {}
}

# Records of both partitions, from one time to another.
log_errors() {
	for time in $(seq $(($1 + t0)) 20 $(($2 + t0))); do
		commit_record events:0:snuba-consumers $time $time $time.5 &&
			commit_record events:1:snuba-consumers $time $time $time.25 || return
	done | jq -r '"\(.key)\t\(.payload)"' | produce snuba-commit-log -K '\t'
}

sentrys_flags='--dataset events --entity events --followed-consumer-group snuba-consumers
	--auto-offset-reset=earliest --no-strict-offset-reset --schedule-ttl=60 --log-level warning'

# has_results COUNT: the topic has at least this many different results, which are then in "topic".
has_results() {
	sleep 0.3 && read_topic events-subscription-results >topic &&
		test "$(results "unique_by(tojson) | length" topic)" -ge "$1"
}

test_expect_success 'setup for Sentry: an id names the partition of its project' '
	ch "TRUNCATE TABLE snuba_state" &&
	export REDIS_HOST=127.0.0.1 $for_upstream &&
	create_topic events 2 && create_topic snuba-commit-log &&
	create_topic events-subscription-results &&
	for project in 1 2 4; do
		errors $project $t0 $((t0 + 1800)) $((project + 12)) || return 1
	done | snuba-consume --storage errors &&
	start_api --no-auth &&
	subscribe_through $api >ids &&
	stop_api &&
	test_prints "1 1 1 0 1 1" eval "cut -d/ -f1 ids | xargs"
'

test_expect_success UPSTREAM 'upstream gives the same partitions, and stores the same records' '
	port=$(free_port) &&
	start upstream $SNUBA_TEST_UPSTREAM api --bind 127.0.0.1:$port &&
	test_eventually 180 curl -sf --noproxy "*" http://127.0.0.1:$port/health &&
	subscribe_through http://127.0.0.1:$port >theirs &&
	{ finish upstream TERM || :; } &&
	for file in ids theirs; do
		sed "s|^|hget subscriptions:events:|; s|/| |" $file |
			redis-cli -h 127.0.0.1 -p $REDIS_PORT -n 1 | jq -c . >$file.records || return 1
	done &&
	test_cmp ids.records theirs.records &&
	cat theirs >>ids
'

test_expect_success 'the commit log drives Sentry'\''s subscriptions' '
	log_errors 0 1800 &&
	start ours snuba-subscribe run $sentrys_flags --consumer-group ours --patience 1h --results - &&
	total=$(($(wc -l <ids) * 165 / 6)) &&
	test_eventually 120 has_lines -ge $total ours.out &&
	finish ours TERM &&
	test_prints $total results length ours.out &&
	grep -v issues ours.out >minutely && is_unbroken 60 minutely
'

test_expect_success UPSTREAM 'upstream runs ours and its own, with the same results' '
	start upstream $SNUBA_TEST_UPSTREAM subscriptions-scheduler-executor $sentrys_flags \
		--consumer-group shared &&
	test_eventually 300 has_results $total &&
	{ finish upstream TERM || :; } &&
	jq -Sc . topic | sort -u >expect &&
	jq -Sc . ours.out | sort | test_cmp expect -
'

test_expect_success UPSTREAM 'we take over its group, and it ours, with no period missing' '
	log_errors 1800 2400 &&
	start ours snuba-subscribe run $sentrys_flags --consumer-group shared --patience 1h &&
	test_eventually 120 has_results $((total * 4 / 3)) &&
	finish ours TERM &&
	test_prints true results "length < $total * 4 / 3 + 24" topic &&
	log_errors 2420 3000 &&
	start upstream $SNUBA_TEST_UPSTREAM subscriptions-scheduler-executor $sentrys_flags \
		--consumer-group shared &&
	test_eventually 300 has_results $((total * 5 / 3)) &&
	{ finish upstream TERM || :; } &&
	test_prints true results "length < $total * 5 / 3 + 48" topic &&
	grep -v issues topic >minutely && is_unbroken 60 minutely
'

test_expect_success UPSTREAM 'time goes on beside upstream'\''s idle consumer' '
	now=$(date +%s) &&
	errors 1 $((now - 600)) $((now - 591)) 1 | produce events -p 1 &&
	start upstream $SNUBA_TEST_UPSTREAM rust-consumer --storage errors --consumer-group rust \
		--auto-offset-reset earliest --no-strict-offset-reset --max-batch-time-ms 200 &&
	start ours snuba-subscribe run --entity events --followed-consumer-group rust \
		--consumer-group idle --patience 2s --results - &&
	test_eventually 180 eval "results \"any(ends > $now - 150)\" ours.out | grep -q true" &&
	finish ours TERM && { finish upstream TERM || :; } &&
	test_prints "[10]" results "map(select(.payload.subscription_id == \"$(head -n 1 ids)\" and
		ends > $now - 591 and ends <= $now - 300).payload.result.data[0].n) | unique" ours.out
'

test_expect_success UPSTREAM 'every result fits the schema of its topic' '
	cat delivered topic ours.out | "$SNUBA_TEST_UPSTREAM_PYTHON" -c "
import sys, sentry_kafka_schemas
codec = sentry_kafka_schemas.get_codec(\"events-subscription-results\")
assert len([codec.decode(line, validate=True) for line in sys.stdin.buffer]) > 500"
'

test_done
