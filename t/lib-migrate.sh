# shellcheck shell=sh
# For tests of migrations and clusters.  Source this after lib-engine.sh.

# Print every table and view but the state table.
schema() {
	ch "SELECT create_table_query FROM system.tables
		WHERE database = currentDatabase() AND name != 'snuba_state' ORDER BY name"
}

# declare_table NAME: put the rest of a table's document, from standard input, in the user's catalog.
declare_table() {
	mkdir -p "$SNUBA_HOME/catalog" &&
		{ printf 'version: v1\nkind: table\nname: %s\n' "$1" && cat; } >"$SNUBA_HOME/catalog/$1.yaml"
}

# edit_table NAME SCRIPT: change that document with sed.
edit_table() {
	sed -i -e "$2" "$SNUBA_HOME/catalog/$1.yaml"
}

# "up" succeeds, and leaves nothing to do.
migrate_cleanly() {
	snuba-migrate up "$@" >up.out && snuba-migrate check && snuba-migrate up >again.out &&
		test_must_be_empty again.out
}

# From here on the tools use a cluster of two engines, whose homes are cluster/shard1 and 2.
use_two_shards() {
	: "${TWO_SHARDS_PORTS:=$(free_port) $(free_port) $(free_port) $(free_port)}"
	export TWO_SHARDS_PORTS TWO_SHARDS_HOME="$PWD/cluster"
	test_settings=$("$SNUBA_SOURCE/etc/examples/two-shards" start) && eval "$test_settings"
}

# on HOME COMMAND...: run a command, such as ch, against the engine of another home alone.
on() (
	unset SNUBA_CLUSTERS CLICKHOUSE_PASSWORD
	SNUBA_HOME=$PWD/$1 && shift && "$@"
)

# port_of HOME: the HTTP port of the engine there.
port_of() {
	on "$1" snuba-engine env | sed -n "s/^export CLICKHOUSE_HTTP_PORT='*\([0-9]*\).*/\1/p"
}

# The database has every table and view that upstream uses, as upstream has them.
same_as_upstream() {
	"$SNUBA_SOURCE/t/helper/same-tables.py" --query | ch - |
		"$SNUBA_SOURCE/t/helper/same-tables.py" "$SNUBA_SHARED/conformance/tables.json"
}

# proxied OPTIONS... COMMAND...: see statement-proxy.py.
proxied() {
	"$SNUBA_SOURCE/t/helper/statement-proxy.py" "$@"
}
