#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='snuba-migrate takes over a database that upstream made'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

. "$SNUBA_SOURCE/t/lib-consume.sh"
test_need_shared
test -z "${SNUBA_TEST_UPSTREAM-}" || test_set_prereq UPSTREAM

record() {
	ch "INSERT INTO migrations_local VALUES ('$1', '$2', now(), '$3', $4)"
}

test_expect_success 'set up as upstream left it' '
	mkdir -p home/engine.d &&
	cat >home/engine.d/upstream.xml <<-\EOF &&
	<clickhouse>
	<http_handlers replace="replace"><defaults/></http_handlers>
	<merge_tree><allow_dimensions_outside_sorting_key>1</allow_dimensions_outside_sorting_key></merge_tree>
	</clickhouse>
	EOF
	use_engine_as_server &&
	zcat "$SNUBA_SHARED/conformance/tables.sql.gz" |
		awk -v RS=";\n\n" "{ print >sprintf(\"statement%03d\", NR) }" &&
	for file in statement*; do ch - <$file || return; done &&
	schema >before
'

test_expect_success 'a database that is newer than the catalog is refused' '
	record events 0099_from_the_future completed 1 &&
	test_expect_code 1 proxied --log writes snuba-migrate up 2>err &&
	test_has "migration 0099_from_the_future of the group events, which is newer" err &&
	test_must_be_empty writes &&
	record events 0099_from_the_future not_started 2 &&
	record holograms 0001_holograms in_progress 1 &&
	test_expect_code 1 snuba-migrate check 2>err &&
	test_has 0001_holograms err &&
	record holograms 0001_holograms not_started 2 &&
	record sessions 0001_sessions completed 1 &&
	snuba-migrate --version >out &&
	test_has "Sentry 26.8" out
'

test_expect_success 'its tables gain only the deduplication setting' '
	migrate_cleanly &&
	schema | sed "s/, non_replicated_deduplication_window = 100000//" |
		grep -v -e "^CREATE [A-Z ]*snuba.sessions_" -e "^CREATE TABLE snuba.quarantine" >after &&
	test_cmp before after &&
	test_lacks migrations_local up.out
'

test_expect_success 'a migration that upstream left stuck is finished, with no view doubled' '
	id=$(ch "SELECT max(migration_id) FROM migrations_local WHERE group LIKE char(111, 37)") &&
	record outcomes "$id" in_progress 3 &&
	ch "RENAME TABLE outcomes_mv_hourly_local_v2 TO outcomes_mv_hourly_local" &&
	test_expect_code 1 snuba-migrate up 2>err &&
	test_has "takes the place of outcomes_mv_hourly_local (mending" err &&
	test_prints 1 ch "SELECT count() FROM migrations_local FINAL WHERE status = 1" &&
	migrate_cleanly --allow-drop &&
	test_prints 0 ch "SELECT count() FROM migrations_local FINAL WHERE status = 1" &&
	ch "INSERT INTO outcomes_raw_local (timestamp) VALUES (now())" &&
	test_prints 1 ch "SELECT sum(times_seen) FROM outcomes_hourly_local"
'

test_expect_success UPSTREAM 'upstream finds nothing to do on a database that we made' '
	ch "DROP DATABASE snuba SYNC" &&
	migrate_cleanly &&
	schema >before &&
	export REDIS_PORT=$(free_port) &&
	start redis redis-server --bind 127.0.0.1 --port $REDIS_PORT --save "" &&
	"$SNUBA_TEST_UPSTREAM" migrations migrate --force &&
	"$SNUBA_TEST_UPSTREAM" migrations list >list &&
	test_has "[X]  0001_migrations" list &&
	test_lacks "[ ]" list &&
	schema >after &&
	test_cmp before after
'

test_done
