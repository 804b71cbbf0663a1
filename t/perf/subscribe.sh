#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2086,SC2154
test_description='snuba-subscribe with 10,000 subscriptions: lag, CPU beside ClickHouse, and memory

It needs the workload generator in SNUBA_SHARED.  SNUBA_TEST_UPSTREAM adds upstream'"'"'s scheduler.'
SNUBA_SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
. "$SNUBA_SOURCE/t/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-subscribe.sh"
. "$SNUBA_SOURCE/t/perf/lib.sh"
test_need_kafka
test_need_shared
test -n "${SNUBA_TEST_UPSTREAM-}" && test_set_prereq UPSTREAM

SUBSCRIPTIONS=10000
PROJECTS=1000
EVENTS=200000
MINUTES=${SNUBA_TEST_MINUTES-2}
TICKS=100000

flags='--dataset events --entity events --followed-consumer-group snuba-consumers
	--schedule-ttl 60 --consumer-group'

# Store this many subscriptions, of the kinds that Sentry's error alerts make.
subscribe() {
	python3 - "$1" $PROJECTS <<-\EOF | redis-cli -h 127.0.0.1 -p $REDIS_PORT -n 1 >/dev/null
		import json, random, sys, uuid
		dice = random.Random(1)
		print("flushdb")
		for n in range(int(sys.argv[1])):
		    project = n % int(sys.argv[2]) + 1
		    select = dice.choice(["count() AS count", "uniq(tags[sentry:user]) AS users"])
		    where = dice.choice(["", " AND environment = 'production'", " AND tags[level] = 'error'"])
		    query = f"MATCH (events) SELECT {select} WHERE type = 'error'{where}"
		    record = {"project_id": project, "time_window": dice.choice([60, 300, 600, 3600]),
		              "resolution": 60, "query": f"{query} AND project_id IN array({project})"}
		    key = uuid.UUID(int=dice.getrandbits(128), version=4).hex
		    print("hset subscriptions:events:0", key, json.dumps(json.dumps(record)))
	EOF
}

# Records of the commit log, one for each time that is read.
tick() {
	awk '{ printf "events:0:snuba-consumers\t{\"offset\":0,\"orig_message_ts\":%d," \
		"\"received_p99\":null}\n", $1 }' | produce "$1" -K '\t'
}

# measure NAME COMMAND...: run it beside a commit log that keeps time.  Once it has settled, count
# its results, how late they are, and the CPU that it and ClickHouse take.
measure() {
	name=$1 && shift && start $name "$@" && pid=$(cat $name.pid) || return
	for second in $(seq -20 $((MINUTES * 60))); do
		test $second != 0 || from=$(date +%s) ours=$(cpu_ms $pid) theirs=$(cpu_ms $engine)
		date +%s | tick snuba-commit-log && sleep 1 || return
	done
	to=$(date +%s) ours=$(($(cpu_ms $pid) - ours)) theirs=$(($(cpu_ms $engine) - theirs))
	memory=$(kilobytes $pid VmRSS) && crash $name &&
		read_topic events-subscription-results -o s@${from}000 -o e@${to}000 -f '%T %s\n' |
		python3 -c '
import calendar, json, sys, time
name, seconds, ours, theirs, memory = sys.argv[1], *map(int, sys.argv[2:])
lags = []
for line in sys.stdin:
    at, payload = int(line[:13]) / 1000, json.loads(line[14:])["payload"]
    end = calendar.timegm(time.strptime(payload["timestamp"], "%Y-%m-%dT%H:%M:%S"))
    lags.append(at - end - 30 - int(payload["subscription_id"][2:], 16) % 60)
lags.sort()
n = len(lags)
print(f"{name}: {n * 60 // seconds} results a minute, late by {lags[n // 2]:.1f} s in the median",
      f"and {lags[-1]:.1f} s at most; CPU for each {ours * 1000 // n} us, which is",
      f"1/{theirs / ours:.1f} of the {theirs * 1000 // n} us in ClickHouse; {memory // 1000} MB")
' $name $((to - from)) $ours $theirs $memory >figures && result "$(cat figures)"
}

test_expect_success 'setup' '
	start_kafka && prepare_for_upstream && use_engine_as_server &&
	export REDIS_HOST=127.0.0.1 $for_upstream &&
	engine=$(engine_pid) &&
	snuba-migrate up --quiet && snuba-migrate topics --quiet &&
	"$SNUBA_SHARED/ingest/workload.py" errors --count $EVENTS --projects $PROJECTS \
		--now $(($(date +%s) + 900)) --span 5400 | snuba-consume --storage errors &&
	ch "OPTIMIZE TABLE errors_local FINAL" &&
	subscribe $SUBSCRIPTIONS
'

test_expect_success "$SUBSCRIPTIONS subscriptions of one minute" '
	measure ours snuba-subscribe run $flags ours
'

test_expect_success UPSTREAM 'the same for upstream' '
	measure upstream $SNUBA_TEST_UPSTREAM subscriptions-scheduler-executor $flags theirs \
		--auto-offset-reset latest
'

test_expect_success "memory over $TICKS ticks" '
	subscribe 10 && create_topic ticks &&
	start ticks snuba-subscribe run $flags ticks --schedule-ttl 1 --commit-log-topic ticks \
		--patience 1h --results - &&
	first=$(($(date +%s) - TICKS - 3600)) sizes= &&
	for done in $(seq 10000 10000 $TICKS); do
		seq $((first + done - 10000)) $((first + done - 1)) | tick ticks &&
		test_eventually 600 has_lines -ge $((done / 60 * 10 - 10)) ticks.out &&
		sizes="$sizes $(kilobytes $(cat ticks.pid) VmRSS)" || return 1
	done &&
	finish ticks TERM &&
	result "kB after each 10,000 ticks:$sizes; $(wc -l <ticks.out) results"
'

test_done
