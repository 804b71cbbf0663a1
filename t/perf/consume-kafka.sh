#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2086
test_description='what snuba-consume costs on Kafka: memory, idle CPU, and speed beside upstream

Usage: consume-kafka.sh [memory] [STORAGE...] [SHARNESS_OPTION...]; by default, all of them.
It needs the workload generator in SNUBA_SHARED.  SNUBA_TEST_UPSTREAM adds upstream'"'"'s consumer.'
parts=
while test $# -gt 0 && test "${1#-}" = "$1"; do
	parts="$parts $1" && shift
done
: "${parts:=memory errors transactions outcomes_raw metrics_raw generic_metrics_counters_raw replays eap_items}"
SNUBA_SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
. "$SNUBA_SOURCE/t/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/perf/lib.sh"
test_need_kafka
test_need_shared

SETTLE_SECONDS=5
IDLE_SECONDS=10
BACKLOG_MB=30

megabytes() {
	echo $(($(kilobytes "$(cat "$1.pid")" "$2") / 1000))
}

now_ms() {
	date +%s%3N
}

# The messages of a storage: made up where there is a generator, and otherwise the recorded ones.
sample() {
	case $1 in
	errors | transactions | replays) "$SNUBA_SHARED/ingest/workload.py" "$1" --count 2000 ;;
	outcomes_raw) "$SNUBA_SHARED/ingest/workload.py" outcomes --count 10000 ;;
	metrics_raw) "$SNUBA_SHARED/ingest/workload.py" metrics --count 10000 ;;
	generic_metrics_*) "$SNUBA_SHARED/ingest/workload.py" generic-metrics --count 10000 ;;
	eap_items) "$SNUBA_SHARED/ingest/workload.py" eap-items --count 2000 ;;
	*) zcat "$SNUBA_SHARED/ingest/cases/$1.jsonl.gz" |
		jq -c 'select(.expect.rows and .source == "example") | .message | fromjson' ;;
	esac
}

# fill STORAGE TOPIC MB: send about that much, compressed as Sentry does, and print how many.
fill() {
	test -f "$1.sample" || sample "$1" >"$1.sample" || return
	python3 -c '
import base64, sys
lines = sys.stdin.buffer.read().splitlines()
if sys.argv[1] == "eap_items":
    lines = list(map(base64.b64decode, lines))
data = b"".join(line + b"~next~message~" for line in lines)
times = max(1, int(sys.argv[2]) * 10**6 // len(data))
for _ in range(times):
    sys.stdout.buffer.write(data)
print(times * len(lines), file=sys.stderr)' "$1" "$3" <"$1.sample" 2>count |
		kcat -b "$DEFAULT_BROKERS" -P -z lz4 -D ~next~message~ -t "$2" && cat count
}

# has_read TOPIC GROUP COUNT, asked seldom, so as to take little from the race.
has_read() {
	sleep 0.2 && kafka-tool offsets "$1" "$2" | awk -v count="$3" '$2 > 0 { n += $2 } END { exit n < count }'
}

# What keeps upstream busy for about ten seconds.
race_megabytes() {
	case $1 in
	errors) echo 240 ;;
	outcomes_raw | replays) echo 80 ;;
	*metrics*) echo 40 ;;
	*) echo 120 ;;
	esac
}

# line_up NAME STORAGE COMMAND...: start a consumer in the group NAME.  With its default queue depth,
# upstream loses some of a backlog on the way to a Python processor, and may never commit the end.
line_up() {
	name=$1 storage=$2 && shift 2
	start $name "$@" --storage $storage --raw-events-topic race-$storage --consumer-group $name-$storage \
		--auto-offset-reset earliest --max-batch-time-ms 750 --max-poll-interval-ms 300000 \
		--python-max-queue-depth 1000
}

# sprint NAME STORAGE WARM COUNT: wake it, and time it through the last COUNT messages.
sprint() {
	pid=$(cat $1.pid) && before=$(cpu_ms $pid) && began=$(now_ms) && signal $1 CONT &&
		test_eventually 900 has_read race-$2 $1-$2 $(($3 + $4)) &&
		rate=$(($4 * 1000 / ($(now_ms) - began))) &&
		ns=$((($(cpu_ms $pid) - before) * 1000000 / $4)) &&
		result "$2, $1: $rate messages a second, $ns ns of CPU each, $(megabytes $1 VmHWM) MB at most" &&
		echo $rate $ns >>$2.figures && finish $1 TERM
}

# race STORAGE: each warms up and is paused, the topic fills, and then each reads it by itself.
race() {
	create_topic race-$1 4 && line_up ours $1 snuba-consume && racers=ours || return
	if test -n "${SNUBA_TEST_UPSTREAM-}"; then
		line_up upstream $1 env $for_upstream "$SNUBA_TEST_UPSTREAM" rust-consumer
		racers="ours upstream"
	fi
	warm=$(fill $1 race-$1 0) || return
	for racer in $racers; do
		test_eventually 180 has_read race-$1 $racer-$1 $warm || return
	done
	for racer in $racers; do
		signal $racer STOP || return
	done
	count=$(fill $1 race-$1 "$(race_megabytes $1)") || return
	for racer in $racers; do
		sprint $racer $1 $warm $count || return
	done
	test "$racers" = ours || result "$1: $(xargs <$1.figures |
		awk '{ printf "%.1f times the rate, at 1/%.1f of the CPU", $1 / $3, $4 / $2 }')"
}

test_expect_success 'setup' '
	start_kafka &&
	prepare_for_upstream &&
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	snuba-migrate topics --partitions 4 >/dev/null
'

case " $parts " in *" memory "*) test_set_prereq MEMORY ;; esac

test_expect_success MEMORY '--all, with no traffic' '
	start all snuba-consume --all &&
	sleep $SETTLE_SECONDS &&
	before=$(cpu_ms $(cat all.pid)) && sleep $IDLE_SECONDS &&
	result "idle: $(megabytes all VmRSS) MB, $(($(cpu_ms $(cat all.pid)) - before)) ms of CPU in $IDLE_SECONDS s" &&
	finish all TERM
'

test_expect_success MEMORY '--all, with a backlog on every topic' '
	cat >topics <<-EOF &&
		errors events
		transactions transactions
		search_issues generic-events
		outcomes_raw outcomes
		group_attributes group-attributes
		metrics_raw snuba-metrics
		generic_metrics_counters_raw snuba-generic-metrics
		replays ingest-replay-events
		profiles processed-profiles
		functions_raw profiles-call-tree
		profile_chunks snuba-profile-chunks
		eap_items snuba-items
		outcomes_raw outcomes-billing
	EOF
	while read -r storage topic; do
		fill $storage $topic $BACKLOG_MB >/dev/null || return 1
	done <topics &&
	/usr/bin/time -f "%M %U %S %e" -o usage snuba-consume --all --exit-at-end &&
	result "$(tail -n 1 usage | awk "{ printf \"backlog: %d MB at most, %.1f s of CPU in %d s\",
		\$1 * 1024 / 1e6, \$2 + \$3, \$4 }")"
'

for part in $parts; do
	test $part = memory || test_expect_success $part 'race $part'
done

test_done
