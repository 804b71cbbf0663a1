#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='the command lines of self-hosted Sentry, and those of the systemd units, on Kafka'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-deploy.sh"
test_need_kafka

start_service() {
	test_name=$1 && shift && start "$test_name" "$deploy/entrypoint" "$@"
}

# As the probe does, twice.
is_healthy() {
	case $* in
	*--health-check-file*)
		test_eventually 120 rm "$1.health" 2>/dev/null && test_eventually 60 test -f "$1.health"
		;;
	*) signal "$1" 0 ;;
	esac || { cat "$1.err" && false; }
}

stop_service() {
	finish "$1" || { cat "$1.err" && false; }
}

terminate() {
	signal "$1" TERM
}

# has_events COUNT: the API says so, to a client with no token.
has_events() {
	jq -n --arg from "$(date -u +%F -d "-1 day")" --arg to "$(date -u +%F -d "+1 day")" '{query:
		"MATCH (events) SELECT count() AS n WHERE project_id = 1 AND timestamp >=
		toDateTime(\u0027\($from)T00:00:00\u0027) AND timestamp < toDateTime(\u0027\($to)T00:00:00\u0027)"}' |
		curl --silent --noproxy '*' --data-binary @- \
			"$(sed -n 's/.*listening on //p' api.err)/events/snql" |
		jq -e ".data[0].n == $1" >/dev/null
}

test_expect_success 'bootstrap makes the topics and the tables' '
	start_kafka &&
	use_engine_as_server &&
	use_redis &&
	"$deploy/entrypoint" bootstrap --force >out &&
	test_has "created events " out &&
	snuba-migrate check
'

test_expect_success 'every service starts, and passes its probe' '
	start_service api api --bind 127.0.0.1:0 &&
	each_service start_service &&
	each_service is_healthy
'

test_expect_success 'events come in, are served, and are deleted' '
	test_eventually 120 has_committed events snuba-consumers 0 &&
	test_eventually 120 has_committed event-replacements snuba-replacers 0 &&
	events 1 3 | produce events &&
	test_eventually 120 has_events 3 &&
	delete_group 1 | produce events &&
	test_eventually 120 has_events 0
'

test_expect_success 'each ends well' '
	each_service terminate &&
	each_service stop_service
'

test_expect_success 'the systemd units take over, in the same groups' '
	for unit in consume replace subscribe; do
		start $unit $(unit_command $unit) || return
	done &&
	events 4 5 2 | produce events &&
	test_eventually 120 has_events 2 &&
	delete_group 2 | produce events &&
	test_eventually 120 has_events 0 &&
	snuba-doctor --skip disk &&
	for unit in api consume replace subscribe; do
		terminate $unit && stop_service $unit || return
	done
'

test_done
