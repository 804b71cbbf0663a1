# shellcheck shell=sh
# Data for the tests of running queries.  Source this after lib-engine.sh.

# The conditions that select the seeded events.  They are dated ahead, out of any TTL's reach.
# shellcheck disable=SC2034 # the tests read it
seeded="project_id = 1 AND timestamp >= toDateTime('2037-06-07') AND timestamp < toDateTime('2037-07-07')"

# seed_events COUNT: one a second, in group_id 0 to 9; every third is "go" and the rest "python".
seed_events() {
	ch "INSERT INTO errors_local
		(project_id, timestamp, event_id, group_id, platform, message, retention_days)
		SELECT 1, toDateTime('2037-06-07') + number, generateUUIDv4(number), number % 10,
			if(number % 3, 'python', 'go'), concat('message ', toString(number)), 90
		FROM numbers($1)"
}

# Make the tables, with two storages of the user's own, and take the engine for a server.
# "notes" has the columns id and secret.  "slow" has n, and gives its endless rows 20 a second.
set_up_tables() {
	mkdir -p "$SNUBA_HOME/catalog" && cat >"$SNUBA_HOME/catalog/own.yaml" <<-EOF &&
		kind: readable_storage
		name: notes
		schema:
		  columns: [{name: id, type: UInt64}, {name: secret, type: String}]
		  local_table_name: notes_local
		---
		kind: readable_storage
		name: slow
		schema:
		  columns: [{name: n, type: UInt64}]
		  local_table_name: slow_local
	EOF
		use_engine_as_server && snuba-migrate up >/dev/null &&
		ch "DROP TABLE slow_local" &&
		ch "CREATE VIEW slow_local AS SELECT number + sleepEachRow(0.05) AS n
			FROM numbers(1000000) SETTINGS max_block_size = 1, max_threads = 1"
}

# slow_queries COUNT: this many queries of "slow" are running.
slow_queries() {
	test "$(ch "SELECT count() FROM system.processes WHERE query LIKE '%slow' || '_local%'")" = "$1"
}
