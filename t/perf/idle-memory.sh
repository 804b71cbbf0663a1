#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2046,SC2086
test_description='the idle memory of the four daemons, beside that of the processes they replace

Each runs on real Kafka and Redis, and is measured IDLE_SECONDS after it is at work.  Resident memory
counts shared libraries once in each process; anonymous memory leaves them out.
SNUBA_TEST_UPSTREAM adds the same jobs as self-hosted Sentry runs them, a few at a time.'
SNUBA_SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
. "$SNUBA_SOURCE/t/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-deploy.sh"
test_need_kafka

IDLE_SECONDS=10
AT_ONCE=6

test -n "${SNUBA_TEST_UPSTREAM-}" && test_set_prereq UPSTREAM

family() {
	echo "$1"
	for child in $(pgrep -P "$1"); do family "$child"; done
}

# weigh SIDE NAME...: append "NAME RESIDENT ANONYMOUS" to the file SIDE, in MB with its children.
weigh() {
	side=$1 && shift && sleep $IDLE_SECONDS
	for name; do
		awk -v name="$name" '$1 == "VmRSS:" { rss += $2 } $1 == "RssAnon:" { anon += $2 }
			END { printf "%s %.1f %.1f\n", name, rss * 1024 / 1e6, anon * 1024 / 1e6; exit !rss }' \
			$(family "$(cat "$name.pid")" | sed 's|.*|/proc/&/status|') >>"$side" || return
	done
}

summarise() {
	awk '{ rss += $2; anon += $3 } END { print "total", rss, anon }' "$1" | tee "$1.total" |
		cat "$1" - | awk -v side="$1" '{ printf "# %-8s %-53s %7.1f MB resident %7.1f anonymous\n",
			side, $1, $2, $3 }' >&5
}

answers() {
	curl --silent --fail --noproxy '*' --output /dev/null "http://127.0.0.1:$1/health"
}

# Weigh and end those of upstream's that have been started.
weigh_batch() {
	for name in $probed; do
		test_eventually 300 test -f "$name.health" || return
	done
	weigh upstream $batch || return
	for name in $batch; do
		kill -9 $(family "$(cat "$name.pid")") && { finish "$name" || :; }
	done
	batch='' probed=''
}

start_upstream() {
	name=$1 && shift
	start "$name" env $for_upstream "$SNUBA_TEST_UPSTREAM" "$@" && batch="$batch $name" || return
	case $* in *--health-check-file*) probed="$probed $name" ;; esac
	test "$(echo $batch | wc -w)" -lt $AT_ONCE || weigh_batch
}

test_expect_success 'set up' '
	prepare_for_upstream &&
	start_kafka &&
	use_engine_as_server &&
	"$deploy/entrypoint" bootstrap --force >/dev/null
'

test_expect_success 'our four daemons, as the systemd units run them' '
	snuba-subscribe add --project 1 --window 1m --every 1m "MATCH (events) SELECT count() AS n" &&
	for unit in api consume replace subscribe; do
		start $unit $(unit_command $unit) || return
	done &&
	test_eventually 120 grep -q "listening on" api.err &&
	test_eventually 120 has_committed events snuba-consumers 0 &&
	test_eventually 120 has_committed event-replacements snuba-replacers 0 &&
	weigh ours api consume replace subscribe &&
	summarise ours &&
	result "the target is under 100 MB resident" &&
	for unit in api consume replace subscribe; do
		finish $unit TERM || return
	done
'

test_expect_success UPSTREAM 'the processes of upstream that do the same jobs' '
	batch= probed= port=$(free_port) &&
	start_upstream snuba-api api --bind 127.0.0.1:$port &&
	test_eventually 300 answers $port &&
	each_service start_upstream &&
	weigh_batch &&
	summarise upstream &&
	result "$(cat ours.total upstream.total | xargs | awk "{ printf \
		\"we take 1/%.0f of the resident and 1/%.0f of the anonymous memory\", \$5 / \$2, \$6 / \$3 }");" \
		"the target is 1/30"
'

test_done
