#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests
test_description='have a release store a little of everything, for t0120-released.sh

Run this once for each release, with SNUBA_BUILD naming its build.  It makes the folder VERSION
beside itself, which is then committed and never changed:

  tables.sql.gz    every table and view, and the record of what the catalog declared
  rows/            TABLE.FORMAT for each table that has rows
  table/, redis/   the same for the state in either store; state.redis is input for redis-cli
  catalog/         a dataset of the user
  logs/            what was loaded with --resume, as if from /var/log
  two.batches      two batches, of which the first has been inserted'
SNUBA_SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
. "$SNUBA_SOURCE/t/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-replace.sh"
. "$SNUBA_SOURCE/t/lib-subscribe.sh"

out=$SNUBA_SOURCE/t/released/$(snuba-migrate --version | grep -Eo '[0-9]+(\.[0-9]+){2}')

# The clock is pinned far ahead, so that no row ever expires.
t0=3786955200 # 2090-01-01 12:00
export SNUBA_NOW=$t0

write_inputs() {
	requests $t0 file 3 >app.log &&
		requests $t0 pipe 2 >pipe.log &&
		requests $((t0 + 60)) cut 4 >cut.log &&
		echo "{\"time\":$t0,\"host\":\"mended\",\"ms\":\"fast\"}" >rejected.log &&
		cat >things.log <<-EOF &&
			{"ts":$t0,"a":1,"b.c":"x","f":1.5,"yes":true,"list":[1,2]}
			{"ts":$((t0 - 60)),"a":"one","deep":{"k":"2090-01-01"}}
		EOF
		{
			errors 1 $t0 $((t0 + 6)) 1 && errors 2 $t0 $((t0 + 1)) 1 &&
				replacement end_merge 'previous_group_ids: [1], new_group_id: 2,
					datetime: "2090-01-02T00:00:00Z", transaction_id: "t"' &&
				replacement exclude_groups 'group_ids: [3]' &&
				replacement tombstone_events "project_id: 2, event_ids: [id(2$t0)]"
		} >sentry.log
}

# The load of cut.log dies when it has stored its intent, and before its rows.
cut_short() {
	ch "ALTER TABLE requests MODIFY SETTING max_parts_in_total = 0" && : >cut.err &&
		start cut snuba-consume --storage requests --resume cut cut.log &&
		test_eventually 60 grep -q 252 cut.err && crash cut &&
		ch "ALTER TABLE requests RESET SETTING max_parts_in_total"
}

store_everything() {
	ch "DROP DATABASE snuba SYNC" && snuba-migrate up -q && ch "SYSTEM STOP MERGES errors_local" &&
		snuba-consume --storage requests --resume cron app.log &&
		snuba-consume --storage requests --resume pipe <pipe.log &&
		snuba-insert first.batch &&
		snuba-consume --storage errors --resume sentry sentry.log &&
		test_expect_code 1 snuba-consume --storage requests rejected.log &&
		snuba-consume --table things things.log &&
		snuba-trim -q --table things --subsample 7d:10 --max-age 90d --max-size 1G &&
		snuba-settings set api.cache_ms 1234 &&
		snuba-subscribe add --when "n > 2" "MATCH (requests) SELECT count() AS n" &&
		snuba-subscribe add --project 1 "MATCH (events) SELECT count() AS n" &&
		SNUBA_NOW=$((t0 + 100)) snuba-subscribe run --once &&
		cut_short
}

# dump FOLDER TABLE FORMAT [REST]
dump() {
	mkdir -p "$out/$1" && ch "SELECT * FROM $2 ${4-} FORMAT $3" >"$out/$1/$2.$3"
}

# The lock of the load that died is left out, since it names this machine.
dump_state() {
	dump "$1" snuba_state TSVWithNames \
		"FINAL WHERE field NOT IN ('made-v1', 'resume:requests:cut') ORDER BY key, field" &&
		sed -i "s|$PWD|/var/log|g" "$out/$1/snuba_state.TSVWithNames"
}

dump_redis() {
	for key in $(redis keys '*' | sort); do
		case $(redis type "$key") in
		hash) redis --json hgetall "$key" | jq -c 'to_entries[] | ["HSET", .key, .value]' ;;
		zset) redis --json zrange "$key" 0 -1 withscores | jq -c '.[] | ["ZADD", .[1], .[0]]' ;;
		*) redis --json get "$key" | jq -c '["SET", .]' ;;
		esac | jq -r --arg key "$key" '[.[0], $key, (.[1:][] | tojson)] | join(" ")'
	done | sed "s|$PWD|/var/log|g"
}

test_expect_success 'with the state in ClickHouse' '
	mkdir "$out" &&
	declare_requests &&
	cp -R home/catalog "$out" &&
	write_inputs &&
	mkdir "$out/logs" && cp app.log pipe.log cut.log sentry.log "$out/logs" &&
	requests $t0 first 2 | snuba-consume --storage requests --emit batches >first.batch &&
	requests $t0 second 3 | snuba-consume --storage requests --emit batches |
		cat first.batch - >"$out/two.batches" &&
	use_engine_as_server &&
	store_everything &&
	{
		ch "SELECT create_table_query FROM system.tables WHERE database = currentDatabase()
			ORDER BY engine NOT LIKE \$\$%MergeTree\$\$, name FORMAT TSVRaw" &&
		ch "SELECT * FROM snuba_state FINAL WHERE field = \$\$made-v1\$\$ FORMAT Values" |
			sed "s/^/INSERT INTO snuba_state VALUES /" && echo
	} | gzip -9n >"$out/tables.sql.gz" &&
	for table in requests errors_local quarantine_local scuba_keys_things_local; do
		dump rows $table TSVWithNames || return
	done &&
	dump rows scuba_rows_things_local Native &&
	dump_state table
'

test_expect_success 'with the state in Redis' '
	use_redis &&
	store_everything &&
	dump_state redis &&
	redis del snuba-c:lock:resume:requests:cut &&
	dump_redis >"$out/redis/state.redis"
'

test_done
