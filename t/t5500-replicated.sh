#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='Replicated tables, as far as the embedded engine can make them'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"
. "$SNUBA_SOURCE/t/lib-doctor.sh"

zookeeper=/usr/share/java/zookeeper.jar
if ! test -f $zookeeper || ! command -v java >/dev/null; then
	skip_all="skipped: no $zookeeper"
	test_done
fi

q=\'

start_keeper() {
	keeper_port=$(free_port) &&
		printf '%s\n' "dataDir=keeper" "clientPort=$keeper_port" "clientPortAddress=127.0.0.1" \
			"forceSync=no" "admin.enableServer=false" >zoo.cfg || return
	start keeper java -Xmx128m -XX:TieredStopAtLevel=1 -cp $zookeeper \
		org.apache.zookeeper.server.ZooKeeperServerMain zoo.cfg
	test_eventually 120 python3 -c "import socket; socket.create_connection(('127.0.0.1', $keeper_port))" 2>/dev/null
}

# start_replica NAME.  Its tables can be made but not written, so nothing connects to the cluster.
start_replica() {
	mkdir -p "$1/engine.d" && echo secret >"$1/engine.key" && cat >"$1/engine.d/cluster.xml" <<-EOF &&
		<clickhouse>
		<zookeeper><node><host>127.0.0.1</host><port>$keeper_port</port></node></zookeeper>
		<macros><shard>1</shard><replica>$1</replica></macros>
		<remote_servers>
		  <main><shard><replica><host>127.0.0.1</host><port>1</port></replica></shard></main>
		  <reading><shard><replica><host>127.0.0.1</host><port>1</port></replica></shard></reading>
		</remote_servers>
		</clickhouse>
	EOF
		on "$1" snuba-engine start
}

engine_of() {
	on "$1" ch "SELECT engine_full FROM system.tables WHERE name = '$2' FORMAT TSVRaw" >engine
}

# The lock and the records need a table that can be written, so they are on a node of their own.
test_expect_success 'set up two replicas, a read-only one, and a single node' '
	start_keeper &&
	for name in a b reader single; do start_replica $name || return; done &&
	export CLICKHOUSE_USER=writer CLICKHOUSE_PASSWORD=secret CLICKHOUSE_DATABASE=snuba &&
	export SNUBA_CLUSTERS=$PWD/clusters.yaml &&
	cat >clusters.yaml <<-EOF
	clusters:
	  - name: main
	    storage_sets: [events, outcomes]
	    shards: [[127.0.0.1:$(port_of a), 127.0.0.1:$(port_of b)]]
	  - name: reading
	    replica_of: main
	    storage_sets: [events_ro]
	    shards: [127.0.0.1:$(port_of reader)]
	  - {name: single, node: 127.0.0.1:$(port_of single)}
	EOF
'

test_expect_success 'up makes Replicated tables under the Keeper paths of upstream' '
	printf "storage_set: events\ncolumns: [id UInt8, old UInt8]\n" | declare_table mine &&
	migrate_cleanly &&
	engine_of b errors_local &&
	test_has "ReplicatedReplacingMergeTree($q/clickhouse/tables/events/{shard}/snuba/errors_local$q, $q{replica}$q, deleted)" engine &&
	test_has "replicated_deduplication_window = 100000" engine &&
	engine_of a groupedmessage_local &&
	test_has /clickhouse/tables/events/all/snuba/groupedmessage_local engine &&
	test_prints /clickhouse/tables/events/1/snuba/errors_local/replicas/reader on reader ch \
		"SELECT replica_path FROM system.replicas WHERE table = ${q}errors_local$q"
'

test_expect_success 'the read-only replica has only what is read there' '
	engine_of reader errors_dist_ro &&
	test_has "Distributed(${q}reading$q" engine &&
	test_prints 0 on reader ch "EXISTS outcomes_raw_local" &&
	test_prints 0 on a ch "EXISTS errors_dist_ro"
'

test_expect_success 'a replica that lost its disk is made again, though Keeper still lists it' '
	edit_table mine "s/, old UInt8//" && # the other replicas keep that column
	port=$(port_of b) &&
	on b snuba-engine stop &&
	rm -r b/engine &&
	on b env SNUBA_ENGINE_PORT=$port snuba-engine start &&
	test_expect_code 1 snuba-migrate check >out &&
	test_has "127.0.0.1:$port: errors_local: the table is missing" out &&
	migrate_cleanly &&
	test_expect_code 2 snuba-migrate sql "SELECT 1" &&
	test_prints "b	0" snuba-migrate --node 127.0.0.1:$port sql \
		"SELECT getMacro(${q}replica$q), sum(old) FROM mine_local"
'

test_expect_success 'the doctor finds that they take no writes, and its command reaches the node' '
	test_expect_code 1 snuba-doctor --json parts >all &&
	jq ".findings |= map(select(.subject | test(\"^mine_local.*:$port\$\")))" all >report &&
	has_found parts "this replica is read-only" &&
	test_has "node 127.0.0.1:$port sql" report &&
	mend
'

# This table is whole on every node, so a query reads it with no help from remote_servers.
count_issues() {
	snuba-query -o jsonl --project 1 "$@" "MATCH (groupedmessage) SELECT count() AS n" >out &&
		test_has '"n":0' out
}

test_expect_success 'a consistent query goes to the other replica when one is down' '
	on a snuba-engine stop &&
	count_issues --consistent &&
	test_expect_code 3 snuba-migrate up
'

test_expect_success 'other queries go to the read-only replica' '
	on b snuba-engine stop &&
	count_issues &&
	test_must_fail count_issues --consistent
'

test_done
