# shellcheck shell=sh
# shellcheck disable=SC2086 # $via_proxy is one word, or none
# Source this after lib-kafka.sh: two consumers read four partitions while everything around them
# breaks.  Start Kafka and ClickHouse first, and migrate; then call crash_test.
#
# It works on whatever the settings name, SNUBA_CLUSTERS too.  For a cluster, set outcomes_tables to
# "dist", and define restart_clickhouse anew.  If start_proxy has run, the consumers use the proxy.

restart_clickhouse() {
	kill_engine && snuba-engine start
}

start_consumer() {
	start "$1" env ${via_proxy-} SNUBA_KAFKA_OPTIONS='session.timeout.ms=1500 heartbeat.interval.ms=150' \
		snuba-consume --storage outcomes_raw --consumer-group crash --raw-events-topic crash \
		--max-batch-size "$crash_batch" --max-batch-time-ms 100
}

# crash_plan KILLS SEED: for each round, a victim, a wait in seconds, and what else goes wrong.
crash_plan() {
	awk -v kills="$1" -v seed="$2" 'BEGIN {
		srand(seed)
		split("pause engine leave broker", faults)
		every = kills < 20 ? 2 : 5
		for (n = 1; n <= kills; n++)
			print rand() < 0.5 ? "a" : "b", rand() / 4, n % every ? "none" : faults[i++ % 4 + 1]
	}'
}

crash_rows() {
	ch "SELECT count() FROM outcomes_raw_${outcomes_tables-local}"
}

has_more_rows() {
	test "$(crash_rows)" -gt "$1"
}

# Send this round's messages, and return once some are in, so that the next fault strikes in mid-work.
crash_feed() {
	crash_before=$(crash_rows) &&
		outcomes $((crash_sent + 1)) $((crash_sent + crash_step)) | produce crash &&
		crash_sent=$((crash_sent + crash_step)) &&
		test_eventually 180 has_more_rows "$crash_before"
}

# Wait until this many messages are committed, for as long as the offsets keep changing.
crash_drain() {
	while crash_seen=$(kafka-tool offsets crash crash) && ! has_committed crash crash "$1"; do
		test_eventually 180 offsets_differ "$crash_seen" || return
	done
	has_committed crash crash "$1"
}

offsets_differ() {
	sleep 0.3 && test "$(kafka-tool offsets crash crash)" != "$1"
}

crash_fault() {
	case $1 in
	pause)
		# It wakes only when the other has finished its batch, and gone well past it.
		signal "$2" STOP && crash_feed && crash_drain $crash_sent &&
			signal "$2" CONT && crash_feed
		;;
	engine) restart_clickhouse && crash_feed ;;
	leave) { finish "$2" TERM || test $? = 3; } && start_consumer "$2" && crash_feed ;;
	broker) crash kafka && start_kafka && crash_feed ;;
	esac
}

# crash_test MESSAGES KILLS SEED
crash_test() {
	crash_plan "$2" "$3" >crash.plan && create_topic crash 4 || return
	crash_sent=0
	crash_step=$(($1 / ($2 + $(grep -cv none crash.plan) + $(grep -c pause crash.plan))))
	crash_batch=$((crash_step / 10 + 1))
	test ! -d proxy || echo drop=0.15 >proxy/mode
	start_consumer a && start_consumer b || return
	while read -r victim wait fault <&8; do
		echo "round: $crash_sent sent; kill $victim, $fault"
		crash_feed && sleep "$wait" && crash_fault "$fault" "$victim" &&
			crash "$victim" && kafka-tool offsets crash crash >>crash.offsets &&
			start_consumer "$victim" || return
	done 8<crash.plan
	{ test $crash_sent = "$1" || outcomes $((crash_sent + 1)) "$1" | produce crash; } &&
		crash_drain "$1" &&
		crash a && crash b && has_outcomes 1 "$1"
}
