#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests
test_description='what each release stored opens whole today

The folders of t/released were written by those releases; see write.sh there.  If a test fails, a
format has changed: teach the code to read the old one.  Never change the folder.'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-scuba.sh"

t0=3786955200
export SNUBA_NOW=$t0

# load_rows FILE...: each is named TABLE.FORMAT.
load_rows() {
	for file; do
		name=${file##*/}
		{
			echo "INSERT INTO ${name%.*} FORMAT ${name#*.}" &&
				if test "${name#*.}" = Native; then cat; else sed "s|/var/log|$PWD|g"; fi
		} <"$file" | ch - optimize_on_insert=0 || return
	done
}

restore() {
	ch "DROP DATABASE snuba SYNC" && CLICKHOUSE_DATABASE=system ch "CREATE DATABASE snuba" &&
		gzip -dc "$release/tables.sql.gz" | while read -r sql; do
			printf %s "$sql" | ch - || return
		done &&
		cp -R "$release/catalog" home && cp "$release"/logs/* . && chmod -R u+w home/catalog ./*.log
}

# Put back the rows, and the state in this store.
restore_rows() {
	for table in snuba_state "$release"/rows/*; do
		table=${table##*/} && ch "TRUNCATE ${table%.*}" || return
	done &&
		ch "SYSTEM STOP MERGES errors_local" &&
		load_rows "$release"/rows/* "$release/$1/snuba_state.TSVWithNames" &&
		cp "$release"/logs/* . || return
	test "$1" = redis || return 0
	use_redis && sed "s|/var/log|$PWD|g" "$release/redis/state.redis" | redis --raw >replies &&
		test_lacks ERR replies
}

# count HOST: of the requests.
count() {
	ch "SELECT count() FROM requests WHERE host = '$1'"
}

events() {
	rows "MATCH (events) SELECT count() AS n BY group_id WHERE project_id = $1
		AND timestamp >= toDateTime('2090-01-01T00:00:00')
		AND timestamp < toDateTime('2090-01-02T00:00:00') ORDER BY group_id ASC"
}

check_state() {
	test_expect_success "$1: flags hide what was replaced" '
		test_prints 11 ch "SELECT count() FROM errors_local" &&
		test_prints "2,2; 4,1; 5,1; 6,1; 7,1" events 1 &&
		test_prints "2,1" events 2
	'

	test_expect_success "$1: loads go on from their places, and one that was cut short ends" '
		echo "{\"time\":$t0,\"host\":\"file\"}" >>app.log &&
		echo "{\"time\":$t0,\"host\":\"pipe\"}" >>pipe.log &&
		snuba-consume --storage requests --resume cron app.log 2>err &&
		snuba-consume --storage requests --resume pipe <pipe.log 2>>err &&
		snuba-consume --storage requests --resume cut cut.log &&
		test_lacks doubt err &&
		test_prints 4 count file && test_prints 3 count pipe && test_prints 4 count cut
	'

	test_expect_success "$1: a merge that was applied is known again" '
		grep end_merge sentry.log | sed "s/group_ids\":\[1/&,4/" >again &&
		cat again >>sentry.log &&
		snuba-consume --storage errors --resume sentry sentry.log &&
		test_prints "2,2; 4,1; 5,1; 6,1; 7,1" events 1
	'

	test_expect_success "$1: of a batch file, only what was not inserted is" '
		snuba-insert "$release/two.batches" &&
		test_prints 2 count first && test_prints 3 count second
	'

	test_expect_success "$1: subscriptions owe their next period, and one still fires" '
		SNUBA_NOW=$((t0 + 130)) snuba-subscribe run --once >out &&
		test_prints "events 2090-01-01T12:02:00" \
			jq -r ".payload | .entity + \" \" + .timestamp" out &&
		SNUBA_NOW=$((t0 + 130)) snuba-subscribe list -o jsonl >out &&
		test_prints "firing ok" jq -sr "map(.state) | sort | join(\" \")" out
	'

	test_expect_success "$1: settings and policies stand, and a trim shows no hidden row" '
		test_prints 1234 snuba-settings get api.cache_ms &&
		ch "SYSTEM START MERGES errors_local" &&
		snuba-trim >out &&
		test_has "policy things: keep 1 in 10 after 7d, nothing after 90d, at most 1" out &&
		test_prints "2,2; 4,1; 5,1; 6,1; 7,1" events 1
	'
}

for release in "$SNUBA_SOURCE"/t/released/*/; do
	version=$(basename "$release")

	test_expect_success "$version: its tables are brought up to date with no --allow-drop" '
		unset REDIS_HOST &&
		use_engine_as_server &&
		restore &&
		load_rows "$release"/rows/* &&
		snuba-migrate up &&
		snuba-migrate check &&
		restore_rows table
	'

	test_expect_success "$version: a Scuba table has its keys and types, and takes more" '
		answers "SELECT a, \"b.c\", f, yes, list FROM things WHERE ts = $t0" "1,x,1.5,true,[1,2]" &&
		answers "SELECT a, deep.k FROM things WHERE ts < $t0" one,2090-01-01 &&
		echo "{\"ts\":$t0,\"f\":2}" | load things &&
		answers "SELECT count(), sum(f) FROM things" 3,3.5
	'

	test_expect_success "$version: the quarantine can be read, mended and replayed" '
		snuba-query -o jsonl "MATCH (quarantine) SELECT storage, offset, ts, headers, payload" >kept &&
		jq -c ".payload |= (fromjson | .ms = 1)" kept | snuba-consume --envelope &&
		test_prints 1 count mended
	'

	check_state "$version, in ClickHouse"

	test_expect_success "$version: its state in Redis is put back" '
		restore_rows redis
	'

	check_state "$version, in Redis"

	test_expect_success "$version: Redis ends" '
		end_server "$server_pid"
	'
done

test_done
