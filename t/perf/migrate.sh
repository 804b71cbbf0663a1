#!/bin/sh
# Time "snuba-migrate up" on an empty server, beside upstream's migrations, in one run.
# Usage: SNUBA_BUILD=DIR [SNUBA_TEST_UPSTREAM=COMMAND] t/perf/migrate.sh
# It needs hyperfine, and for upstream redis-server.  All runs on loopback, in a temporary home.
set -eu

PATH=$(cd "$SNUBA_BUILD" && pwd):$PATH
SNUBA_HOME=$(mktemp -d)
export SNUBA_HOME SNUBA_CONFIG=/dev/null SNUBA_CLUSTERS='' SNUBA_CATALOG=''
redis=
trap 'snuba-engine stop; test -z "$redis" || kill $redis; rm -rf "$SNUBA_HOME"' EXIT

# Upstream logs in with Basic authentication, and its DDL is that of older servers.
mkdir "$SNUBA_HOME/engine.d"
cat >"$SNUBA_HOME/engine.d/upstream.xml" <<'EOF'
<clickhouse>
  <http_handlers replace="replace"><defaults/></http_handlers>
  <merge_tree>
    <allow_dimensions_outside_sorting_key>1</allow_dimensions_outside_sorting_key>
  </merge_tree>
</clickhouse>
EOF
# It also creates workloads, which the engine's writer may not.
mkdir -p "$SNUBA_HOME/engine/users.d"
cat >"$SNUBA_HOME/engine/users.d/upstream.xml" <<'EOF'
<clickhouse><users><writer>
  <grants replace="replace"><query>GRANT ALL ON *.*</query></grants>
</writer></users></clickhouse>
EOF
eval "$(snuba-engine env 2>/dev/null)"

cat >"$SNUBA_HOME/empty" <<'EOF'
for sql in 'DROP DATABASE snuba SYNC' 'CREATE DATABASE snuba'; do
	echo "user $CLICKHOUSE_USER:$CLICKHOUSE_PASSWORD" | curl --config - --silent --fail \
		--noproxy '*' --data "$sql" "http://127.0.0.1:$CLICKHOUSE_HTTP_PORT/" || exit
done
EOF
empty="sh $SNUBA_HOME/empty"

if [ -n "${SNUBA_TEST_UPSTREAM-}" ]; then
	REDIS_PORT=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	export REDIS_PORT LOG_LEVEL=warning
	redis-server --bind 127.0.0.1 --port "$REDIS_PORT" --save '' --dir "$SNUBA_HOME" >/dev/null &
	redis=$!
	set -- --command-name upstream "$SNUBA_TEST_UPSTREAM migrations migrate --force"
else
	echo "upstream: skipped, since SNUBA_TEST_UPSTREAM is not set"
	set --
fi

echo "On an empty server:"
hyperfine --shell none --runs 3 --prepare "$empty" "$@" --command-name ours 'snuba-migrate up'
echo "With nothing to do:"
hyperfine --shell none --runs 3 "$@" --command-name ours 'snuba-migrate up'
