# shellcheck shell=sh
# Source this after test-lib.sh.  The tools then start an engine of the script's own, in
# $SNUBA_HOME, when they first need it.  It is stopped when the script ends, however that happens,
# as is the engine of any other home that lies in the scratch directory or one level below.

test_scratch=$PWD

test_servers=

stop_engines() {
	# shellcheck disable=SC2086 # a list of process ids
	test -z "$test_servers" || kill $test_servers 2>/dev/null
	test_servers=
	for lock in "$test_scratch"/*/engine.lock "$test_scratch"/*/*/engine.lock; do
		test ! -f "$lock" || SNUBA_HOME=${lock%/*} snuba-engine stop
	done
}

# Sharness runs its cleanups only after success, and reports an early exit through die().
cleanup stop_engines
# shellcheck disable=SC2154 # the trap sets it
trap 'test_status=$?; stop_engines; (exit $test_status); die' EXIT
trap 'exit 1' HUP INT TERM

# From here on the tools take the engine for a user's server, which they neither start nor migrate.
use_engine_as_server() {
	test_settings=$(snuba-engine env 2>/dev/null || snuba-engine env) && eval "$test_settings"
}

# ch SQL [PARAMETERS]: run a statement as the writer, and print its output.  With "-" for SQL, it is
# read from standard input.  PARAMETERS is a URL's query, such as "default_format=JSONEachRow".
ch() (
	test -n "${CLICKHOUSE_PASSWORD-}" || use_engine_as_server || exit
	if test "$1" = -; then cat; else printf %s "$1"; fi |
		curl --silent --show-error --fail-with-body --noproxy '*' --data-binary @- \
			--header "X-ClickHouse-User: $CLICKHOUSE_USER" \
			--header "X-ClickHouse-Key: $CLICKHOUSE_PASSWORD" \
			"http://127.0.0.1:$CLICKHOUSE_HTTP_PORT/?database=$CLICKHOUSE_DATABASE&async_insert=0&${2-}"
)

engine_pid() {
	snuba-engine status | sed -n 's/^pid: //p'
}

# End the engine as a crash would.
kill_engine() {
	test_pid=$(engine_pid) && kill -9 "$test_pid" &&
		test_eventually 30 test_engine_is_gone
}

test_engine_is_gone() {
	! snuba-engine status >/dev/null
}

# Print a loopback port that nothing uses.
free_port() {
	python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# start_server PORT COMMAND...: run a listener until the script ends, or until end_server PID.
# Its process is then $server_pid.
start_server() {
	test_port=$1 && shift
	"$@" </dev/null >>servers.log 2>&1 &
	server_pid=$!
	test_servers="$test_servers $server_pid"
	test_eventually 60 socat -u /dev/null "TCP:127.0.0.1:$test_port" 2>/dev/null
}

end_server() {
	test_servers=$(echo "$test_servers " | sed "s/ $1 / /")
	kill "$1" && { wait "$1" || true; }
}

# From here on the tools keep their state in a Redis of the script's own, which redis() reaches.
use_redis() {
	REDIS_HOST=127.0.0.1 REDIS_PORT=${REDIS_PORT:-$(free_port)}
	export REDIS_HOST REDIS_PORT
	start_server "$REDIS_PORT" redis-server --bind 127.0.0.1 --port "$REDIS_PORT" --save ''
}

redis() {
	redis-cli -p "$REDIS_PORT" -n 1 "$@"
}
