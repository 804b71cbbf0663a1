#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2086,SC2154 # sharness expands the tests; flags are words
test_description='every consumer of self-hosted Sentry is swapped for ours, and back

Each topic gets its messages in thirds.  The database "snuba" is filled by upstream, then by
snuba-consume, then by upstream; the database "theirs" by upstream alone.  They must end the same.
SNUBA_TEST_UPSTREAM names upstream'"'"'s "snuba" command, and SNUBA_TEST_UPSTREAM_PYTHON its Python.'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lib-kafka.sh"
test_need_kafka
test_need_shared
if test -z "${SNUBA_TEST_UPSTREAM-}" || test -z "${SNUBA_TEST_UPSTREAM_PYTHON-}"; then
	skip_all='skipped: SNUBA_TEST_UPSTREAM and SNUBA_TEST_UPSTREAM_PYTHON are not set'
	test_done
fi
trap 'test_status=$?; kill_api; stop_started; stop_engines; (exit $test_status); die' EXIT

swap=$SNUBA_SOURCE/t/swap

# Topic, storage, group and commit log.
cat >streams <<EOF
events errors snuba-consumers snuba-commit-log
transactions transactions transactions_group snuba-transactions-commit-log
generic-events search_issues generic_events_group snuba-generic-events-commit-log
group-attributes group_attributes snuba-group-attributes-consumers
outcomes outcomes_raw snuba-consumers
snuba-metrics metrics_raw snuba-metrics-consumers snuba-metrics-commit-log
snuba-generic-metrics generic_metrics_counters_raw snuba-gen-metrics-counters-consumers snuba-generic-metrics-counters-commit-log
ingest-replay-events replays snuba-consumers
processed-profiles profiles snuba-consumers
profiles-call-tree functions_raw snuba-consumers
snuba-profile-chunks profile_chunks snuba-consumers
snuba-items eap_items eap_items_group snuba-items-commit-log
EOF

send_third() {
	while read -r topic _; do
		produce $topic -D ~next~message~ <$topic.$1 || return
	done <streams
}

# consumers THIRDS [PREFIX]: print "TOPIC GROUP COUNT COMMAND FLAG..." for each.  The prefix goes
# before the names of their groups, and of their topic of replacements.  With its default queue
# depth, upstream loses some of a backlog on the way to a Python processor.
consumers() {
	common='--auto-offset-reset earliest --no-strict-offset-reset --max-batch-time-ms 750'
	while read -r topic storage group _; do
		test $storage = errors && more="--replacements-topic ${2-}event-replacements" || more=
		echo $topic ${2-}$group $(($1 * $(cat $topic.count))) rust-consumer $common \
			--storage $storage --consumer-group ${2-}$group --python-max-queue-depth 1000 $more
	done <streams
	echo snuba-items ${2-}accepted_outcomes $(($1 * $(cat snuba-items.count))) \
		accepted-outcomes-consumer $common --storage eap_items --commit-frequency-sec 1 \
		--consumer-group ${2-}accepted_outcomes --accepted-outcomes-topic outcomes-billing
}

# upstream_runs DATABASE: the consumers on standard input.
upstream_runs() {
	env $for_upstream CLICKHOUSE_DATABASE=$1 "$SNUBA_TEST_UPSTREAM_PYTHON" "$swap/upstream.py" \
		>>upstream.log 2>&1 || { tail -n 50 upstream.log && false; }
}

we_run() {
	while read -r topic group count _ flags; do
		snuba-consume $flags --exit-at-end </dev/null &&
			has_committed $topic $group $count || return
	done
}

# last_commits TOPIC GROUP: each partition's last record in that commit log.  The offsets of a
# partition must rise.  The percentile depends on where the batch began, so only its type is kept.
last_commits() {
	read_topic $1 -J | jq -scS --arg group $2 '
		map(select(.key | endswith(":" + $group))
			| {key: .key | rtrimstr($group)} + (.payload | fromjson))
		| group_by(.key)[] | if map(.offset) == (map(.offset) | sort) then last else error end
		| .received_p99 |= type'
}

# billed FIRST: the sums of the accepted outcomes from this offset on.
billed() {
	read_topic outcomes-billing -o $1 |
		jq -scS 'group_by(del(.quantity))[] | .[0] + {quantity: map(.quantity) | add}'
}

# answer URL QUERY: "@COLUMN" in the query stands for three projects, and the days around today.
answer() {
	body "$(echo "$2" | sed -E "s/@([a-z]\.)?([a-z_]+)/\1project_id IN tuple(1, 2, 3) \
AND \1\2 >= toDateTime('$(date -u +%FT00:00:00 -d '-2 days')') \
AND \1\2 < toDateTime('$(date -u +%FT00:00:00 -d '+2 days')')/")" \
		'{"tenant_ids": {"referrer": "test", "organization_id": 1}}' |
		curl --silent --noproxy '*' --header 'Content-Type: application/json' \
			--oauth2-bearer "$token" --data-binary @- "$1" | jq -S '{error, meta, data, totals}'
}

# A merge would hide a repeat, so there are none, not even within a batch.
test_expect_success 'setup' '
	start_kafka &&
	prepare_for_upstream &&
	mkdir -p "$SNUBA_HOME/engine/users.d" &&
	cat >"$SNUBA_HOME/engine/users.d/no-merges.xml" <<-EOF &&
		<clickhouse><profiles><default><optimize_on_insert>0</optimize_on_insert></default></profiles></clickhouse>
	EOF
	use_engine_as_server &&
	test_prints false ch "SELECT getSetting('\''optimize_on_insert'\'')" &&
	snuba-migrate up >/dev/null &&
	CLICKHOUSE_DATABASE=theirs snuba-migrate up >/dev/null &&
	ch "SYSTEM STOP MERGES" &&
	create_topic outcomes-billing 1 &&
	snuba-migrate topics --partitions 2 >/dev/null &&
	create_topic theirs-event-replacements &&
	while read -r topic storage _; do
		"$swap/messages.py" "$SNUBA_SHARED/ingest" $storage $topic >$topic.count || return 1
	done <streams
'

test_expect_success 'upstream stores the first third' '
	send_third 1 &&
	consumers 1 | upstream_runs snuba
'

test_expect_success 'snuba-consume, with the same flags, stores the second' '
	send_third 2 &&
	consumers 2 | we_run
'

test_expect_success 'upstream takes over again for the last' '
	send_third 3 &&
	consumers 3 | upstream_runs snuba
'

test_expect_success 'upstream alone stores it all in the other database' '
	billed 0 >billed.ours &&
	billed_before=$(read_topic outcomes-billing | wc -l) &&
	consumers 3 theirs- | upstream_runs theirs &&
	billed $billed_before >billed.theirs
'

test_expect_success 'tables and rollups hold the same rows' '
	"$swap/same-rows.py" snuba theirs >tables &&
	cat tables &&
	test $(wc -l <tables) -ge 20
'

test_expect_success 'commit logs end the same' '
	while read -r topic _ group log; do
		test -n "$log" || continue
		last_commits $log theirs-$group >expected &&
		last_commits $log $group >actual &&
		test $(wc -l <expected) = 2 &&
		test_cmp expected actual || return 1
	done <streams
'

test_expect_success 'the same replacements are forwarded, and the same outcomes billed' '
	read_topic theirs-event-replacements -f "%k %s\n" | sort >expected &&
	read_topic event-replacements -f "%k %s\n" | sort >actual &&
	test -s expected &&
	test_cmp expected actual &&
	test -s billed.theirs &&
	test_cmp billed.theirs billed.ours
'

test_expect_success 'both APIs give the same answers' '
	port=$(free_port) &&
	start api env $for_upstream CLICKHOUSE_DATABASE=theirs "$SNUBA_TEST_UPSTREAM" api \
		--bind 127.0.0.1:$port &&
	start_api &&
	test_eventually 300 curl --silent --fail --noproxy "*" http://127.0.0.1:$port/health &&
	while read -r dataset query; do
		echo "$query" &&
		answer http://127.0.0.1:$port/$dataset/snql "$query" >expected &&
		answer $api/$dataset/snql "$query" >actual &&
		jq -e ".data[0] // error" expected >/dev/null &&
		test_cmp expected actual || echo "$query" >>differing
	done <"$swap/queries.txt" &&
	stop_api &&
	finish api TERM &&
	test ! -f differing
'

test_done
