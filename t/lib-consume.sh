# shellcheck shell=sh
# shellcheck disable=SC2154 # lib-engine.sh sets test_scratch
# Source this after lib-engine.sh: messages, checks on what is stored, and background processes.

# outcomes FIRST LAST: one message for each number, which is its quantity.  They span two weeks.
outcomes() {
	awk -v first="$1" -v last="$2" -v today="$(date -u +%F)" -v before="$(date -u +%F -d '-7 days')" '
	BEGIN {
		for (n = first; n <= last; n++)
			printf "{\"timestamp\":\"%sT00:00:%02d.000000Z\",\"org_id\":%d,\"project_id\":%d," \
				"\"outcome\":0,\"category\":1,\"quantity\":%d}\n",
				n % 3 ? today : before, n % 60, n % 7 + 1, n % 11 + 1, n
	}'
}

# events FIRST LAST [GROUP]: one error of project 1 for each number, which is its event id.
events() {
	awk -v first="$1" -v last="$2" -v group="${3-1}" -v today="$(date -u +%F)" '
	BEGIN {
		for (n = first; n <= last; n++)
			printf "[2,\"insert\",{\"event_id\":\"%032d\",\"project_id\":1,\"group_id\":%d," \
				"\"primary_hash\":\"%032d\",\"datetime\":\"%sT00:00:00.000000Z\"," \
				"\"platform\":\"c\",\"message\":\"oops\",\"retention_days\":90," \
				"\"data\":{\"received\":%d}},{}]\n", n, group, group, today, 1700000000 + n
	}'
}

# A replacement that deletes this group of project 1.
delete_group() {
	printf '[2,"end_delete_groups",{"project_id":1,"group_ids":[%d],"datetime":"%s"}]\n' \
		"$1" "$(date -u +%FT%T.000000Z -d '+1 day')"
}

# has_outcomes FIRST LAST [CONDITION]: the raw table and the rollups hold each of these numbers once,
# and nothing else.  CONDITION, on "number", leaves some out.  $outcomes_tables may be "dist".
has_outcomes() {
	test_numbers="FROM numbers($1, $2 - $1 + 1) WHERE ${3-1}" test_form=${outcomes_tables-local}
	ch "SELECT count(), count(), sum(number), sum(cityHash64(number)),
		count(), sum(number), count(), sum(number) $test_numbers" >.expected &&
		ch "SELECT * FROM
			(SELECT count(), uniqExact(quantity), sum(quantity), sum(cityHash64(quantity64))
				FROM outcomes_raw_$test_form) AS raw,
			(SELECT sum(times_seen), sum(quantity) FROM outcomes_hourly_$test_form) AS hourly,
			(SELECT sum(times_seen), sum(quantity) FROM outcomes_daily_${test_form}_v2) AS daily" \
			>.actual &&
		test_cmp .expected .actual
}

# Empty these tables, or those of outcomes, and the quarantine.
forget() {
	test $# -gt 0 || set -- outcomes_raw_local outcomes_hourly_local outcomes_daily_local_v2
	for test_table in "$@" quarantine_local; do
		ch "TRUNCATE TABLE $test_table" || return
	done
}

# start NAME COMMAND...: run it in the background, with its errors appended to NAME.err.
# Whatever still runs is killed when the script ends.
start() {
	test_name=$1 && shift
	"$@" >"$test_name.out" 2>>"$test_name.err" </dev/null 3>&- 4>&- 5>&- 6>&- 7>&- &
	echo $! >"$test_scratch/$test_name.pid"
}

# signal NAME SIGNAL
signal() {
	kill -s "$2" "$(cat "$test_scratch/$1.pid")"
}

# finish NAME [SIGNAL]: wait for it to end, after the signal if any, and return its exit status.
finish() {
	test $# -lt 2 || signal "$1" "$2" || return 97
	test_pid=$(cat "$test_scratch/$1.pid") && rm "$test_scratch/$1.pid" &&
		wait "$test_pid" 2>/dev/null
}

# End it as a crash would.  Fails if it had ended by itself.
crash() {
	finish "$1" KILL
	test $? = 137
}

stop_started() {
	for test_file in "$test_scratch"/*.pid; do
		test ! -f "$test_file" || finish "$(basename "$test_file" .pid)" KILL || :
	done
}

cleanup stop_started
trap 'test_status=$?; stop_started; stop_engines; (exit $test_status); die' EXIT

# Put helper/flaky-proxy.py before the engine, which must be in use as a server.  It serves the
# commands that run as "env $via_proxy COMMAND", and obeys the words in proxy/mode.
start_proxy() {
	mkdir -p proxy && : >proxy/mode && : >proxy/log &&
		start proxy "$SNUBA_SOURCE/t/helper/flaky-proxy.py" "$CLICKHOUSE_HTTP_PORT" proxy "${1-1}" &&
		test_eventually 60 test -s proxy/port &&
		via_proxy=CLICKHOUSE_HTTP_PORT=$(cat proxy/port) && export via_proxy
}
