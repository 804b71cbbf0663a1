#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2086,SC2154
test_description='on every entity, we run the subscriptions that upstream stores, and it runs ours

SNUBA_TEST_UPSTREAM names upstream'"'"'s "snuba" command.'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lib-subscribe.sh"
trap 'test_status=$?; kill_api; stop_started; stop_engines; (exit $test_status); die' EXIT
test_need_kafka
test_need_shared
if test -z "${SNUBA_TEST_UPSTREAM-}"; then
	skip_all='skipped: SNUBA_TEST_UPSTREAM is not set'
	test_done
fi

t0=$(($(date +%s) / 3600 * 3600 - 3600))

cat >subscriptions <<EOF
events/events count() AS n, uniq(tags[sentry:user]) AS users
transactions/transactions quantileExact(0.5)(duration) AS n
discover/discover_events count() AS n
discover/discover_transactions max(duration) AS n
metrics/metrics_counters sum(value) AS n BY project_id WHERE project_id IN array(1)
metrics/metrics_sets uniq(value) AS n
metrics/metrics_distributions max(value) AS n WHERE org_id = 1
generic_metrics/generic_metrics_counters sum(value) AS n WHERE granularity = 1
events_analytics_platform/eap_items count() AS n WHERE organization_id = 1
search_issues/search_issues count() AS n
replays/replays count() AS n
profiles/profiles count() AS n WHERE organization_id = 1
functions/functions count() AS n
outcomes/outcomes sum(quantity) AS n WHERE org_id = 1
EOF

# Upstream schedules only those whose stream has a result topic, and on eap_items it can neither make
# nor run one in SnQL.  Dataset, entity, topic, commit log and result topic.
cat >schedules <<EOF
events events events snuba-commit-log events-subscription-results
transactions transactions transactions snuba-transactions-commit-log transactions-subscription-results
discover discover_events events snuba-commit-log events-subscription-results
discover discover_transactions transactions snuba-transactions-commit-log transactions-subscription-results
metrics metrics_counters snuba-metrics snuba-metrics-commit-log metrics-subscription-results
metrics metrics_sets snuba-metrics snuba-metrics-commit-log metrics-subscription-results
metrics metrics_distributions snuba-metrics snuba-metrics-commit-log metrics-subscription-results
generic_metrics generic_metrics_counters snuba-generic-metrics snuba-generic-metrics-counters-commit-log generic-metrics-subscription-results
EOF

# subscribe_through URL: print "ENTITY PARTITION RECORD" for each that is accepted.
subscribe_through() {
	while read -r path rest; do
		entity=${path#*/}
		body "MATCH ($entity) SELECT $rest" \
			'{"project_id": 1, "organization": 1, "time_window": 600, "resolution": 120}' |
			curl -sS --noproxy '*' -H 'Content-Type: application/json' --data-binary @- \
				"$1/$path/subscriptions" >reply || return
		id=$(jq -er .subscription_id reply) || continue
		echo "$entity ${id%/*} $(redis hget subscriptions:$entity:${id%/*} ${id#*/} | jq -c .)"
	done <subscriptions
}

# has_results ENTITY TOPIC COUNT: they are then in the file "theirs", in a fixed order.
has_results() {
	sleep 0.5 && read_topic $2 | jq -Sc "select(.payload.entity == \"$1\")" | sort -u >theirs &&
		has_lines -ge $3 theirs
}

test_expect_success 'setup' '
	start_kafka && prepare_for_upstream && use_engine_as_server &&
	export REDIS_HOST=127.0.0.1 $for_upstream &&
	snuba-migrate up --quiet && snuba-migrate topics --quiet &&
	for pair in errors:errors transactions:transactions metrics:metrics_raw \
		generic-metrics:generic_metrics_counters_raw
	do
		"$SNUBA_SHARED/ingest/workload.py" ${pair%:*} --count 400 --projects 2 --span 1200 \
			--now $((t0 + 600)) | snuba-consume --storage ${pair#*:} || return 1
	done &&
	cut -d " " -f 3,4 schedules | sort -u >logs &&
	while read -r topic log; do
		for time in $(seq $((t0 - 10)) 20 $((t0 + 700))); do
			commit_record $topic:0:stored $time $time $time || return 1
		done | jq -r "\"\(.key)\t\(.payload)\"" | produce $log -K "\t" || return 1
	done <logs
'

test_expect_success 'we accept all that upstream does, and store the same records' '
	port=$(free_port) &&
	start upstream $SNUBA_TEST_UPSTREAM api --bind 127.0.0.1:$port &&
	start_api --no-auth && subscribe_through $api >our.records && stop_api &&
	test_eventually 180 curl -sf --noproxy "*" http://127.0.0.1:$port/health &&
	subscribe_through http://127.0.0.1:$port >their.records &&
	{ finish upstream TERM || :; } &&
	has_lines -ge $(($(wc -l <subscriptions) - 1)) their.records &&
	has_lines "$(wc -l <subscriptions)" our.records &&
	grep -Fxf their.records our.records | test_cmp their.records -
'

test_expect_success 'we run them all' '
	snuba-subscribe run --once --clock --delay 0 >out &&
	test_prints "$(cat our.records their.records | wc -l)" \
		results "map(.payload.subscription_id) | unique | length" out
'

while read -r dataset entity _ _ result_topic <&8; do
	flags="--dataset $dataset --entity $entity --followed-consumer-group stored
		--auto-offset-reset earliest --no-strict-offset-reset"
	test_expect_success "$entity: both schedulers give the same results" '
		count=$((6 * $(cat our.records their.records | grep -c "^$entity "))) &&
		start upstream $SNUBA_TEST_UPSTREAM subscriptions-scheduler-executor $flags \
			--consumer-group their-$entity &&
		start ours snuba-subscribe run $flags --consumer-group our-$entity --patience 1h --results - &&
		test_eventually 120 has_results $entity $result_topic $count &&
		test_eventually 60 has_lines -ge $count ours.out &&
		crash upstream && finish ours TERM &&
		jq -Sc . ours.out | sort | test_cmp theirs - &&
		test_prints true results "any(.payload.result.data[0].n > 0)" theirs
	'
done 8<schedules

test_done
