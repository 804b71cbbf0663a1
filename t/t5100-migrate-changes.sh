#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads their variables

test_description='changes to the catalog: spellings, risks, steps and going back'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"

test_expect_success 'a table needs only columns, and a rollup only columns and a view' '
	use_engine_as_server &&
	declare_table sales <<-\EOF &&
	columns:
	  - {name: id, type: UInt, args: {size: 64}}
	  - at: datetime
	  - shop String DEFAULT SUBSTR(toString(id), 1, 2) codec(ZSTD)  -- as people write it
	  - price Decimal(18,2) CODEC(Delta, LZ4HC)
	  - ttl Nullable(Int32)
	  - comment String MATERIALIZED IF(ttl is null, shop, lcase(shop))
	indexes:
	  - by_shop (shop) type set(10)
	ttl: at + INTERVAL 20 YEAR DELETE
	settings: {ttl_only_drop_parts: true}
	EOF
	declare_table totals <<-\EOF &&
	columns:
	  - shop String
	  - sold SimpleAggregateFunction(sum, UInt64)
	views:
	  - select: select shop, COUNT(*) sold from sales_local where id<>0 and id < 1e9 group by shop;
	EOF
	migrate_cleanly &&
	ch "INSERT INTO sales_local (id, at, ttl) VALUES (1, now(), NULL), (300, now(), 5)" &&
	test_prints 2 ch "SELECT sum(sold) FROM totals_local" &&
	cp -R home/catalog first &&
	schema >first.sql
'

# held TEXT: up names this difference, and leaves it.
held() {
	test_expect_code 1 snuba-migrate up 2>err && test_has "not mended" err && test_has "$1" err
}

go_back() {
	rm -r home/catalog && cp -R first home/catalog && migrate_cleanly "$@"
}

test_expect_success 'going back undoes indexes, settings and views, and keeps a new column' '
	edit_table sales "s/^indexes:/  - note String\n&\n  - by_note note TYPE minmax/" &&
	edit_table sales "s/^settings: {/&merge_with_ttl_timeout: 60, /" &&
	edit_table totals "s/- select: \(.*\)id<>0/- name: totals_v2\n    select: \1id<>7/" &&
	migrate_cleanly &&
	test_has "totals_v2: the view is missing, and takes the place of totals_mv" up.out &&
	ch "INSERT INTO sales_local (id, at, note) VALUES (2, now(), 9), (7, now(), 9)" &&
	test_prints 3 ch "SELECT sum(sold) FROM totals_local" &&
	go_back &&
	test_prints 99 ch "SELECT groupConcat(note) FROM sales_local" &&
	snuba-migrate status >out &&
	test_has "column note has left the catalog (--allow-drop removes it)" out &&
	migrate_cleanly --allow-drop &&
	schema >actual &&
	test_cmp first.sql actual
'

test_expect_success 'a type that would lose values needs --allow-drop' '
	edit_table sales "s/ttl Nullable(Int32)/ttl Int32/" &&
	held "column ttl has the type Nullable(Int32), not Int32 (mending it can destroy data" &&
	snuba-migrate plan >out &&
	grep "^-- ALTER TABLE sales_local MODIFY COLUMN" out &&
	migrate_cleanly --allow-drop &&
	test_prints 5 ch "SELECT sum(ttl) FROM sales_local" &&
	edit_table sales "s/size: 64/size: 8/" &&
	held "column id has the type UInt64, not UInt8" &&
	go_back &&
	test_prints 310 ch "SELECT sum(id) FROM sales_local"
'

test_expect_success 'a type that cannot be reached is refused, and leaves no mutation stuck' '
	edit_table sales "s/^indexes:/  - code String DEFAULT currentDatabase()\n&/" &&
	edit_table sales "s/currentDatabase()/concat(shop, char(120))/" &&
	migrate_cleanly &&
	edit_table sales "s/code String DEFAULT.*/code UInt8/" &&
	test_expect_code 1 snuba-migrate up --allow-drop 2>err &&
	test_has "holds values that cannot be converted" err &&
	test_prints 0 ch "SELECT count() FROM system.mutations WHERE NOT is_done" &&
	go_back --allow-drop
'

test_expect_success 'a shorter TTL needs --allow-drop, and a longer one does not' '
	edit_table sales "s/20 YEAR DELETE/21 YEAR/" &&
	migrate_cleanly &&
	edit_table sales "s/21 YEAR/1 DAY/" &&
	held "the TTL is at + toIntervalYear(21)" &&
	go_back --allow-drop
'

test_expect_success 'a rollup can gain a dimension, but a table with rows keeps its keys' '
	edit_table totals "s/  - shop String/&\n  - id UInt64/; s/select shop,/& id,/; s/by shop/&, id/" &&
	migrate_cleanly &&
	ch "SELECT sorting_key FROM system.tables WHERE name LIKE char(116) || char(111) || char(37)" >out &&
	test_has "shop, id" out &&
	cp home/catalog/totals.yaml first &&
	echo "order_by: id" >>home/catalog/sales.yaml &&
	test_expect_code 1 snuba-migrate up --allow-drop 2>err &&
	test_has "the sorting key is at, not id; give the table a new local_table_name" err &&
	go_back
'

test_expect_success 'steps rename and backfill once, and a rename is undone on the way back' '
	edit_table sales "s/- price /- cost /; s/^indexes:/  - twice UInt64\n&/" &&
	cat >>home/catalog/sales.yaml <<-\EOF &&
	steps:
	  - {name: say-cost, rename_column: {from: price, to: cost}}
	  - name: fill
	    sql: ALTER TABLE sales_local UPDATE twice = twice + 2 * id WHERE 1
	  - {name: never, if_table: no_such, sql: DROP TABLE no_such}
	EOF
	ch "ALTER TABLE sales_local UPDATE price = 1 WHERE 1" mutations_sync=2 &&
	snuba-migrate plan >out &&
	test_has "RENAME COLUMN IF EXISTS price TO cost" out &&
	test_lacks "ADD COLUMN IF NOT EXISTS \`cost" out &&
	migrate_cleanly &&
	test_prints "4 620" ch "SELECT concat(sum(cost), char(32), sum(twice)) FROM sales_local" &&
	go_back --allow-drop &&
	test_prints 4 ch "SELECT sum(price) FROM sales_local"
'

test_expect_success 'a table is renamed with its rows and its view, there and back' '
	cat >>home/catalog/sales.yaml <<-\EOF &&
	local_table_name: sold_local
	steps: [{name: say-sold, rename_table: sales_local}]
	EOF
	edit_table totals s/sales_local/sold_local/ &&
	migrate_cleanly &&
	ch "INSERT INTO sold_local (id, at) VALUES (4, now())" &&
	go_back &&
	test_prints "5 4" ch "SELECT concat(count(), char(32), (SELECT sum(sold) FROM totals_local))
		FROM sales_local"
'

test_expect_success 'a step that destroys waits for --allow-drop' '
	echo "steps: [{name: purge, destroys: true, sql: DELETE FROM sales_local WHERE id = 4}]" \
		>>home/catalog/sales.yaml &&
	held "step purge is due" &&
	test_prints 5 ch "SELECT count() FROM sales_local" &&
	migrate_cleanly --allow-drop &&
	test_prints 4 ch "SELECT count() FROM sales_local"
'

test_expect_success 'a refused statement names its file, is not recorded, and holds back no other' '
	go_back &&
	echo "steps: [{name: typo, sql: ALTER TABLE sales_local UPDATE nosuch = 1 WHERE 1}]" \
		>>home/catalog/sales.yaml &&
	echo "columns: [n UInt8]" | declare_table tiny &&
	held "step typo is due" &&
	test_has "catalog/sales.yaml:1" err &&
	test_has nosuch err &&
	test_prints 1 ch "EXISTS tiny_local" &&
	held "step typo is due" &&
	go_back
'

test_expect_success 'check names a mutation that keeps failing' '
	test_must_fail ch "ALTER TABLE sales_local UPDATE ttl = throwIf(id > 0) WHERE 1" \
		mutations_sync=2 >/dev/null &&
	test_expect_code 1 snuba-migrate check >out &&
	test_has "keeps failing; end it with KILL MUTATION" out &&
	snuba-migrate sql "KILL MUTATION WHERE 1" >out &&
	test_has sales_local out &&
	snuba-migrate check
'

test_expect_success 'sql takes one statement, and passes on a refusal' '
	test_expect_code 2 snuba-migrate sql SELECT 1 &&
	test_expect_code 2 snuba-migrate --node absent:1 sql "SELECT 1" &&
	test_expect_code 1 snuba-migrate sql "SELEKT 1" 2>err &&
	test_has "Syntax error" err
'

# Insert one row after another until there is a file "stop", repeating each until it is taken.
keep_inserting() {
	count=0
	until test -f stop; do
		ch "INSERT INTO sales_local (id, at) VALUES ($((count + 1000)), now())" \
			"insert_deduplication_token=$1-$count" >/dev/null 2>&1 && count=$((count + 1))
	done
}

test_expect_success 'a view is replaced while rows arrive, and each row counts once' '
	ch "TRUNCATE sales_local" && ch "TRUNCATE totals_local" &&
	{ keep_inserting a & } && { keep_inserting b & } &&
	test_when_finished "touch stop" &&
	for i in 1 2 3 4 5 6 7 8 9 10 11 12; do
		edit_table totals "s/id<>[0-9]*/id<>$i/" && snuba-migrate up || return
	done &&
	touch stop && wait &&
	test_prints 1 ch "SELECT count() > 0 AND count() = (SELECT sum(sold) FROM totals_local)
		FROM sales_local"
'

test_expect_success 'a batch that is retried across a change of view is stored once' '
	ch "INSERT INTO sales_local (id, at) VALUES (99, 2000000000)" insert_deduplication_token=again &&
	edit_table totals "s/id<>[0-9]*/id<>0/" &&
	migrate_cleanly &&
	ch "INSERT INTO sales_local (id, at) VALUES (99, 2000000000)" insert_deduplication_token=again &&
	test_prints 1 ch "SELECT sum(sold) FROM totals_local WHERE id = 99"
'

test_done
