#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2086
test_description='what snuba-consume costs on Kafka: memory, idle CPU, and speed beside upstream

It needs the workload generator in SNUBA_SHARED.  SNUBA_TEST_BYTES is the backlog on each topic,
and a race reads 4 to 12 times as much.
SNUBA_TEST_UPSTREAM adds upstream'"'"'s consumer.'
SNUBA_SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
. "$SNUBA_SOURCE/t/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
test_need_kafka
test_need_shared

SETTLE_SECONDS=5
IDLE_SECONDS=10
BACKLOG_BYTES=${SNUBA_TEST_BYTES-30000000}

# proc NAME FILE: that file of the process and of its children, where upstream runs Python.
proc() {
	for pid in $(cat "$1.pid") $(pgrep -P "$(cat "$1.pid")"); do
		cat "/proc/$pid/$2"
	done
}

cpu_ms() {
	proc "$1" stat | awk -v hz="$(getconf CLK_TCK)" '{ n += $14 + $15 } END { print n * 1000 / hz }'
}

megabytes() {
	proc "$1" status | awk -v field="$2:" '$1 == field { n += $2 } END { print int(n * 1024 / 1e6) }'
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

# fill STORAGE TOPIC BYTES: send about that much, compressed as Sentry does, and print how many.
fill() {
	python3 -c '
import base64, sys
lines = sys.stdin.buffer.read().splitlines()
if sys.argv[1] == "eap_items":
    lines = list(map(base64.b64decode, lines))
data = b"".join(line + b"~next~message~" for line in lines)
times = max(1, int(sys.argv[2]) // len(data))
for _ in range(times):
    sys.stdout.buffer.write(data)
print(times * len(lines), file=sys.stderr)' "$1" "$3" <"$1.sample" 2>count |
		kcat -b "$DEFAULT_BROKERS" -P -z lz4 -D ~next~message~ -t "$2" && cat count
}

# has_read TOPIC GROUP COUNT, asked seldom, so as to take little from the race.
has_read() {
	sleep 0.2 && kafka-tool offsets "$1" "$2" | awk -v count="$3" '$2 > 0 { n += $2 } END { exit n < count }'
}

# Less of those that upstream reads slowly, byte for byte.
race_bytes() {
	case $1 in
	errors) echo $((12 * BACKLOG_BYTES)) ;;
	transactions) echo $((6 * BACKLOG_BYTES)) ;;
	*) echo $((4 * BACKLOG_BYTES)) ;;
	esac
}

# race NAME STORAGE COMMAND...: let it start and take one message, pause it while the topic fills,
# and time it from there.  With its default queue depth, upstream loses some of a backlog on the way
# to a Python processor, and may never commit the end.
race() {
	name=$1 storage=$2 topic=$1-$2 && shift 2
	create_topic $topic 4 && head -n 1 $storage.sample | produce $topic &&
		start racer "$@" --storage $storage --raw-events-topic $topic --consumer-group $topic \
			--auto-offset-reset earliest --max-batch-time-ms 750 --max-poll-interval-ms 300000 \
			--python-max-queue-depth 1000 &&
		test_eventually 180 has_read $topic $topic 1 &&
		signal racer STOP && count=$(fill $storage $topic "$(race_bytes $storage)") &&
		before=$(cpu_ms racer) && began=$(now_ms) && signal racer CONT &&
		test_eventually 900 has_read $topic $topic $((count + 1)) &&
		result "$storage, $name: $((count * 1000 / ($(now_ms) - began))) messages a second," \
			"$((($(cpu_ms racer) - before) * 1000000 / count)) ns of CPU each," \
			"$(megabytes racer VmHWM) MB at most" &&
		finish racer TERM
}

test_expect_success 'setup' '
	start_kafka &&
	prepare_for_upstream &&
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	snuba-migrate topics --partitions 4 >/dev/null
'

test_expect_success '--all, with no traffic' '
	start all snuba-consume --all &&
	sleep $SETTLE_SECONDS &&
	before=$(cpu_ms all) && sleep $IDLE_SECONDS &&
	result "idle: $(megabytes all VmRSS) MB, $(($(cpu_ms all) - before)) ms of CPU in $IDLE_SECONDS s" &&
	finish all TERM
'

test_expect_success '--all, with a backlog on every topic' '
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
		{ test -f $storage.sample || sample $storage >$storage.sample; } &&
		fill $storage $topic $BACKLOG_BYTES >/dev/null || return 1
	done <topics &&
	/usr/bin/time -f "%M %U %S %e" -o usage snuba-consume --all --exit-at-end &&
	result "$(tail -n 1 usage | awk "{ printf \"backlog: %d MB at most, %.1f s of CPU in %d s\",
		\$1 * 1024 / 1e6, \$2 + \$3, \$4 }")"
'

test -n "${SNUBA_TEST_UPSTREAM-}" && test_set_prereq UPSTREAM

for kind in errors transactions outcomes_raw; do
	test_expect_success "$kind: ours" '
		race ours $kind snuba-consume
	'
	test_expect_success UPSTREAM "$kind: upstream" '
		race upstream $kind env $for_upstream "$SNUBA_TEST_UPSTREAM" rust-consumer
	'
done

test_done
