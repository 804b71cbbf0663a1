#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='queries, consumers and migrations on two shards, several clusters, and slices'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

. "$SNUBA_SOURCE/t/lib-consume.sh"

count_on() {
	on "cluster/shard$1" ch "SELECT count() FROM $2"
}

# As if the first insert had died before it could record its success in this database.
insert_twice() {
	snuba-insert batch && on cluster/shard1 ch "TRUNCATE $1.snuba_state" && snuba-insert batch
}

test_expect_success 'the example starts two shards, and runs the quickstart on them' '
	use_two_shards &&
	(unset SNUBA_CLUSTERS && "$SNUBA_SOURCE/etc/examples/two-shards") >out &&
	test_prints 2 grep -c "two_shards .* current" out &&
	test "$(count_on 1 errors_local)" -gt 0 &&
	test "$(count_on 2 errors_local)" -gt 0 &&
	test_prints "$(count_on 1 errors_dist)" sh -c "snuba-query --project 9001 --since 3d -o jsonl \
		\"MATCH (discover) SELECT count() AS n\" | jq .n" &&
	migrate_cleanly
'

test_expect_success 'a batch that is sent twice reaches the same shards, and is stored once' '
	outcomes 1 500 | snuba-consume --storage outcomes_raw --emit batches >batch &&
	insert_twice snuba &&
	outcomes_tables=dist &&
	on cluster/shard2 has_outcomes 1 500 &&
	test "$(count_on 1 outcomes_raw_local)" -lt 500
'

test_expect_success 'plan has a part for each node, and --node picks one' '
	snuba-migrate plan --offline >out &&
	test_prints 2 grep -c "^-- On 127.0.0.1:.* of the cluster two_shards" out &&
	snuba-migrate plan --offline --node "127.0.0.1:$(port_of cluster/shard2)" >out &&
	test_prints 1 grep -c "^CREATE TABLE IF NOT EXISTS errors_dist AS errors_local" out
'

test_expect_success 'a new column reaches every _local and _dist table, and a step every shard' '
	echo "columns: [id UInt64]" | declare_table things &&
	migrate_cleanly &&
	on cluster/shard1 ch "INSERT INTO things_dist SELECT * FROM numbers(10)" \
		distributed_foreground_insert=1 &&
	declare_table things <<-\EOF &&
	columns: [id UInt64, n UInt8]
	steps: [{name: count, sql: ALTER TABLE things_local UPDATE n = n + 1 WHERE 1}]
	EOF
	migrate_cleanly &&
	test_prints 10 on cluster/shard2 ch "SELECT sum(n) FROM things_dist" &&
	echo "columns: [id UInt64]" | declare_table things &&
	migrate_cleanly --allow-drop &&
	test_prints 9 on cluster/shard2 ch "SELECT * FROM things_dist ORDER BY id DESC LIMIT 1"
'

test_expect_success 'an unknown cluster fails with the cause, and changes nothing' '
	echo "columns: [id UInt64]" | declare_table later &&
	sed s/two_shards/too_sharp/ "$SNUBA_CLUSTERS" >wrong.yaml &&
	test_expect_code 3 env SNUBA_CLUSTERS=wrong.yaml snuba-migrate up 2>err &&
	test_has "knows no cluster named \"too_sharp\"" err &&
	sed "\$d" "$SNUBA_CLUSTERS" >wrong.yaml &&
	test_expect_code 3 env SNUBA_CLUSTERS=wrong.yaml snuba-migrate up 2>err &&
	test_has "2 shards, and the clusters file gives it 1" err &&
	test_prints 0 on cluster/shard1 ch "EXISTS later_local"
'

test_expect_success 'so does an unreachable node, and a query does not pass over it' '
	port=$(port_of cluster/shard2) &&
	on cluster/shard2 snuba-engine stop &&
	test_expect_code 3 snuba-migrate up 2>err &&
	test_has "127.0.0.1:$port" err &&
	test_prints 0 on cluster/shard1 ch "EXISTS later_local" &&
	test_must_fail snuba-query --project 9001 --since 3d "MATCH (events) SELECT count()"
'

for shard in 2 1; do
	test_expect_success "shard $shard, emptied, is named by check and mended by up" '
		"$SNUBA_SOURCE/etc/examples/two-shards" stop &&
		rm -r cluster/shard$shard/engine &&
		use_two_shards &&
		test_expect_code 1 snuba-migrate check >out &&
		test_has ":$(port_of cluster/shard$shard): errors_local: the table is missing" out &&
		migrate_cleanly
	'
done

test_expect_success 'storage sets and slices go to their own clusters' '
	export CLICKHOUSE_USER=writer CLICKHOUSE_PASSWORD=$(cat cluster/password) &&
	cat >sliced.yaml <<-EOF &&
	clusters:
	  - {name: west, node: "127.0.0.1:$(port_of cluster/shard1)", database: west}
	  - name: east
	    node: 127.0.0.1:$(port_of cluster/shard2)
	    database: east
	    storage_sets: [transactions]
	slices:
	  outcomes: {west: [0..3, 5], east: [4, 6..255]}
	  metrics: {west: 0..1, east: 2..255}
	EOF
	export SNUBA_CLUSTERS=$PWD/sliced.yaml &&
	migrate_cleanly &&
	test_prints 0 on cluster/shard1 ch "EXISTS west.transactions_local" &&
	test_prints 0 on cluster/shard2 ch "EXISTS east.errors_local" &&
	snuba-migrate status >out &&
	test_has "discover_local: left out, since the storage set transactions is on another" out
'

test_expect_success 'a consumer gives each slice its organizations, once' '
	insert_twice west &&
	sql="SELECT arraySort(groupUniqArray(org_id)), sum(times_seen) FROM" &&
	test_prints "[1,2,3,5]	286" on cluster/shard1 ch "$sql west.outcomes_hourly_local" &&
	test_prints "[4,6,7]	214" on cluster/shard2 ch "$sql east.outcomes_hourly_local"
'

test_expect_success 'a query asks the slice of its organization, and cannot span two' '
	query="MATCH (outcomes) SELECT sum(times_seen) AS n" &&
	test_prints "{\"n\":72}" snuba-query -o jsonl --since 10d --org 2 "$query" &&
	test_prints "{\"n\":72}" snuba-query -o jsonl --since 10d --org 4 "$query" &&
	test_expect_code 1 snuba-query --since 10d "$query WHERE org_id IN array(2, 4)" 2>err &&
	test_has "spans its slices" err
'

# refused TEXT: this clusters file, from standard input, gives this message.
refused() {
	cat >bad.yaml &&
		test_expect_code 2 env SNUBA_CLUSTERS=bad.yaml snuba-migrate plan --offline 2>err &&
		test_has "$1" err
}

test_expect_success 'a faulty clusters file gives its line and the cause' '
	sed s/transactions/transaction/ sliced.yaml | refused "Did you mean \"transactions\"?" &&
	sed s/6..255/7..255/ sliced.yaml | refused "bad.yaml:8: logical partition 6 is in no slice" &&
	sed s/6..255/5..255/ sliced.yaml | refused "logical partition 5 is in two slices" &&
	sed s/metrics:/events:/ sliced.yaml | refused "\"events\" cannot be sliced" &&
	sed "s/{west: 0/{wset: 0/" sliced.yaml | refused "Did you mean \"west\"?" &&
	sed /storage_sets/d sliced.yaml | refused "bad.yaml:3: the cluster \"east\" needs" &&
	sed "s/: west}/: west, storage_sets: []}/" sliced.yaml | refused "no cluster holds" &&
	echo "clusters: [{name: a, shards: [\"http://a\"]}]" | refused "a node is HOST or HOST:PORT" &&
	echo "clusters: [{name: a, shards: [[a, b]], replicated: no}]" | refused "must be replicated"
'

test_done
