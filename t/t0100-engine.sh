#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='snuba-engine: its life, its guards and its durability'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"

# as USER PASSWORD SQL
as() (
	use_engine_as_server && CLICKHOUSE_USER=$1 CLICKHOUSE_PASSWORD=${2:-$CLICKHOUSE_PASSWORD} &&
		ch "$3"
)

# refused TEXT COMMAND...: the command fails, and says this.
refused() {
	text=$1 && shift && ! "$@" >answer 2>&1 && test_has "$text" answer
}

test_expect_success 'status and stop leave nothing behind where no engine ran' '
	test_expect_code 1 snuba-engine status >out &&
	test_has "data: $SNUBA_HOME" out &&
	snuba-engine stop &&
	! test -e "$SNUBA_HOME" &&
	test_expect_code 2 snuba-engine strat 2>err &&
	test_has start err
'

test_expect_success 'ten tools at once get one engine, and one of them says where the data lives' '
	for i in 0 1 2 3 4 5 6 7 8 9; do
		{ snuba-migrate status >out.$i 2>err.$i; echo $? >status.$i; } &
	done &&
	wait &&
	test_prints 0 sort -u status.? &&
	cat err.? >err &&
	test_prints 1 grep -c "" err &&
	test_has "its data lives in $SNUBA_HOME" err &&
	test_prints "700 600" sh -c "echo \$(stat -c %a home home/engine.key)"
'

test_expect_success 'a second engine is refused, and the first is unharmed' '
	pid=$(engine_pid) &&
	test_expect_code 3 snuba-engine run 2>err &&
	test_has "already running" err &&
	test_prints "$pid" engine_pid &&
	test_prints 1 ch "SELECT 1"
'

test_expect_success 'it listens on loopback only, and wants its password' '
	port=$(snuba-engine status | sed -n "s/^address: 127.0.0.1://p") &&
	awk "\$4 == \"0A\" && \$2 ~ /:$(printf %04X "$port")\$/ { print \$2 }" /proc/net/tcp* >bound &&
	test_prints 0100007F cut -d: -f1 bound &&
	refused 516 as reader wrong "SELECT 1" &&
	refused 404 as default "" "SELECT 1" &&
	refused 404 curl --silent --show-error --fail --noproxy "*" "127.0.0.1:$port/?query=SELECT+1" &&
	! grep -rqF "$(cat home/engine.key)" home/engine
'

test_expect_success 'no user can reach a URL or a program, and the reader cannot write' '
	for user in reader writer; do
		refused 497 as $user "" "SELECT * FROM url(\$\$http://127.0.0.1:$port/ping\$\$, RawBLOB)" &&
		refused Code: as $user "" "SELECT * FROM executable(\$\$true\$\$, TSV, \$\$a UInt8\$\$)" ||
		return
	done &&
	refused 497 as writer "" "CREATE TABLE f (a String) ENGINE = File(TSV)" &&
	refused 497 as reader "" "CREATE TABLE m (a String) ENGINE = Memory"
'

snuba-engine status | grep -q "confined: yes" && test_set_prereq LANDLOCK

test_expect_success LANDLOCK 'no query can read a file outside, or the environment of its starter' '
	echo private >notes &&
	snuba-engine stop &&
	KAFKA_SASL_PASSWORD=hunter2 snuba-engine start &&
	for path in "$PWD/notes" "$SNUBA_HOME/engine.key"; do
		refused "Permission denied" as reader "" "SELECT file(\$\$$path\$\$)" || return
	done &&
	as reader "" "SELECT file(\$\$/proc/self/environ\$\$)" >environment &&
	test_lacks hunter2 environment
'

test_expect_success 'malformed requests do no harm' '
	pid=$(engine_pid) &&
	"$SNUBA_SOURCE/t/bad-requests.py" "$port" &&
	test_prints 1 ch "SELECT 1" &&
	test_prints "$pid" engine_pid
'

test_expect_success 'data, port and tokens outlast a crash, and inserts are synced' '
	use_engine_as_server &&
	ch "CREATE TABLE t (n UInt8) ENGINE = MergeTree PARTITION BY n ORDER BY n
		SETTINGS non_replicated_deduplication_window = 100" &&
	insert="INSERT INTO t VALUES (1), (2)" &&
	ch "$insert" insert_deduplication_token=a &&
	test_prints 1 ch "SELECT value > 0 FROM system.events WHERE event = \$\$FileSync\$\$" &&
	kill_engine &&
	snuba-engine start &&
	ch "$insert" insert_deduplication_token=a &&
	test_prints 3 ch "SELECT sum(n) FROM t"
'

test_expect_success 'a part that a crash lost after its token was logged is stored by the retry' '
	ch "$insert" insert_deduplication_token=b &&
	part=$(ch "SELECT path FROM system.parts WHERE table = \$\$t\$\$ AND level = 0
		ORDER BY max_block_number DESC LIMIT 1") &&
	kill_engine &&
	rm -r "$part" &&
	snuba-engine start &&
	ch "$insert" insert_deduplication_token=b &&
	test_prints 6 ch "SELECT sum(n) FROM t"
'

test_expect_success 'a running query gets its answer from an engine that is stopped' '
	{ ch "SELECT sleep(1) + 7" query_id=slow >slow & } &&
	test_eventually 60 sh -c "test -s slow || curl -s --noproxy \"*\" -H \"X-ClickHouse-User: writer\" \
		-H \"X-ClickHouse-Key: \$CLICKHOUSE_PASSWORD\" -d \"SELECT query_id FROM system.processes\" \
		127.0.0.1:$port | grep -q slow" &&
	snuba-engine stop &&
	wait &&
	test_prints 7 cat slow &&
	! test -e home/engine/data/status
'

test_expect_success 'a failed start names its cause' '
	unset CLICKHOUSE_HOST &&
	test_expect_code 3 env SNUBA_LIBCHDB=/nowhere/libchdb.so snuba-migrate status 2>err &&
	test_has "cannot find ClickHouse at /nowhere" err &&
	test_has "hint: Run etc/install-deps" err &&
	echo "<clickhouse>" >home/engine.d/bad.xml &&
	test_expect_code 3 snuba-engine start 2>err &&
	test_has bad.xml err &&
	rm home/engine.d/bad.xml &&
	start_server "$port" socat "TCP-LISTEN:$port,bind=127.0.0.1,reuseaddr,fork" CREATE:heard &&
	test_expect_code 3 env SNUBA_ENGINE_PORT="$port" snuba-engine start 2>err &&
	test_has "cannot listen on 127.0.0.1:$port" err
'

test_expect_success 'it takes another port if its last is in use, which hears no password' '
	CLICKHOUSE_HOST=embedded SNUBA_ENGINE_IDLE=1s snuba-migrate status >/dev/null &&
	test_must_be_empty heard
'

test_expect_success 'started by a tool, it leaves when unused, but not while a tool has it open' '
	test_eventually 60 test_engine_is_gone &&
	mkfifo input &&
	{ SNUBA_ENGINE_IDLE=0 snuba-replace <input & } &&
	exec 7>input &&
	test_eventually 60 snuba-engine status >/dev/null &&
	pid=$(engine_pid) &&
	sleep 2.5 &&
	test_prints "$pid" engine_pid &&
	exec 7>&- &&
	wait $! &&
	test_eventually 60 test_engine_is_gone
'

test_expect_success 'an empty definition, as a full disk leaves it, does not keep it from starting' '
	mkdir -p full/engine/data/metadata &&
	: >full/engine/data/metadata/snuba.sql &&
	SNUBA_HOME=$PWD/full snuba-settings set api.cache_ms 1 &&
	SNUBA_HOME=$PWD/full snuba-engine stop
'

test_expect_success 'it leaves when its home is deleted' '
	SNUBA_HOME="other home" snuba-engine start &&
	pid=$(SNUBA_HOME="other home" engine_pid) &&
	mv "other home/engine.lock" lock && rm lock &&
	test_eventually 60 sh -c "! test -e /proc/$pid/exe"
'

test_done
