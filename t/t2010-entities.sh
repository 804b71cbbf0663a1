#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description="users' entities, storages and rules, in this catalog's form and in Snuba's"
. "$(dirname "$0")/test-lib.sh"

export SNUBA_CATALOG="$PWD/sales.yaml:$PWD/more.yaml" SNUBA_NOW=1798848000
: >more.yaml
cat >sales.yaml <<'EOF'
kind: storage
name: sales
schema:
  columns:
    - at DateTime
    - shop_id UInt32
    - receipt UUID
    - cents UInt64
    - void UInt8
    - labels Map(String, String)
    - tags Nested(key String, value String)
EOF

# plans QUERY SQL [OPTION...]: the query's SQL holds this text, but for the quotes around names.
plans() {
	test_query=$1 test_sql=$2 && shift 2
	echo "$test_query" | snql-plan -o sql "$@" >quoted && tr -d '`' <quoted >sql &&
		test_has "$test_sql" sql
}

# refuses STATUS QUERY MESSAGE
refuses() {
	echo "$2" | test_expect_code "$1" snql-plan 2>err && test_has "$3" err
}

test_expect_success 'a storage alone is an entity, with no required condition' '
	plans "MATCH (sales) SELECT sum(cents) AS c BY labels[till]" \
		"SELECT arrayElement(labels, '\''till'\'') AS _snuba_labels[till], sum(cents)" &&
	plans "MATCH (sales) SELECT count() BY time" "toStartOfMinute(at," --interval 1m --since 1h &&
	test_has "WHERE at >= toDateTime('\''2027-01-01T23:00:00" sql &&
	plans "MATCH (sales) SELECT cents" "FROM sales_local" --dataset sales &&
	refuses 1 "MATCH (sale) SELECT cents" "Did you mean \"sales\"?"
'

test_expect_success 'an entity adds columns, functions, conditions and joins' '
	cat >more.yaml <<-\EOF &&
	kind: entity
	name: takings
	storages: [sales]
	hide: [void]
	required: [shop_id]
	rewrite:
	  - money
	  - euros => cents / 100
	join_relationships:
	  same_shop: {rhs_entity: sales, columns: [shop_id]}
	---
	kind: rules
	name: money
	rewrite: ["gross($x) => $x * 1.2"]
	---
	kind: rules
	name: functions-mine
	scalar: [sqidEncode]
	EOF
	plans "MATCH (takings) SELECT sqidEncode(gross(euros)) WHERE shop_id = 1" \
		"sqidEncode(multiply(divide(cents, 100), 1.2))" &&
	plans "MATCH (a: takings) -[same_shop]-> (b: sales) SELECT b.cents WHERE a.shop_id = 1" \
		"FROM sales_local WHERE shop_id = 1) AS b ON a._snuba_shop_id = b._snuba_shop_id" &&
	refuses 1 "MATCH (takings) SELECT cents" "needs a condition on \"shop_id\"" &&
	refuses 1 "MATCH (takings) SELECT void WHERE shop_id = 1" "no column \"void\""
'

test_expect_success "Snuba's documented form loads" '
	cat >more.yaml <<-\EOF &&
	version: v1
	kind: readable_storage
	name: receipts
	storage: {key: receipts, set_key: sales}
	readiness_state: complete
	schema:
	  columns:
	    - {name: at, type: DateTime}
	    - {name: shop_id, type: UInt, args: {size: 32}}
	    - {name: receipt, type: UUID}
	    - {name: town, type: String}
	    - {name: secret, type: String}
	    - {name: void, type: UInt, args: {size: 8}}
	    - {name: tags, type: Nested, args: {subcolumns: [{name: key, type: String},
	       {name: value, type: String}]}}
	  local_table_name: receipts_local
	  dist_table_name: receipts_dist
	  not_deleted_mandatory_condition: void
	query_processors:
	  - {processor: UUIDColumnProcessor, args: {columns: !!set {receipt: null}}}
	  - {processor: MappingColumnPromoter, args: {mapping_specs: {tags: {city: town}}}}
	  - processor: TupleUnaliaser
	---
	version: v1
	kind: entity
	name: receipts
	schema: [{name: at, type: DateTime}, {name: shop_id, type: UInt, args: {size: 32}},
	  {name: receipt, type: UUID}]
	required_time_column: at
	storages:
	  - {storage: sales, is_writable: true}
	  - storage: receipts
	    translation_mappers:
	      columns:
	        - {mapper: ColumnToLiteral, args: {from_col_name: kind, to_literal_value: "it'\''s"}}
	      subscriptables:
	        - {mapper: SubscriptableMapper, args: {from_column_name: t, to_nested_col_name: tags}}
	storage_selector: {selector: SimpleQueryStorageSelector, args: {storage: receipts}}
	query_processors:
	  - processor: BasicFunctionsProcessor
	  - {processor: TimeSeriesProcessor, args: {time_group_columns: {time: at}}}
	validators:
	  - {validator: EntityRequiredColumnValidator, args: {required_filter_columns: [shop_id]}}
	---
	{version: v1, kind: dataset, name: shop, entities: [receipts]}
	EOF
	plans "MATCH (receipts) SELECT uniq(receipt) AS n BY time, kind, t[city] WHERE shop_id = 1" \
		"toStartOfHour(at, " --since 1h --dataset shop &&
	grep "it\\\\.s. AS _snuba_kind, town AS" sql &&
	test_has "ifNull(uniq(replaceAll(toString(receipt)" sql &&
	test_has "AND void = 0" sql &&
	refuses 1 "MATCH (receipts) SELECT at WHERE shop_id = 1" "needs a range for \"at\"" &&
	refuses 1 "MATCH (receipts) SELECT secret" "no column \"secret\""
'

# filtered FILTER HEADERS...: print the number of each message that passes Snuba's pre_filter.
filtered() {
	printf 'kind: storage\nname: some\nschema: {columns: [n UInt8]}\nstream_loader: {pre_filter: %s}\n' \
		"$1" >more.yaml && shift &&
		printf '%s\n' "$@" | jq -c '{headers: ., payload: {n: input_line_number} | tojson}' |
		snuba-consume --storage some --envelope --emit rows | jq .n
}

test_expect_success "and so does its pre_filter" '
	test_prints 2 filtered "{type: KafkaHeaderSelectFilter, args: {header_key: a, header_value: b}}" \
		"[\"a\", \"c\"]" "[\"a\", \"b\"]" "[]" &&
	test_prints 3 filtered "{type: CdcTableNameMessageFilter, args: {postgres_table: b}}" \
		"[\"a\", \"b\"]" "[\"table\", \"c\"]" "[\"table\", \"b\"]"
'

# faulty LINE MESSAGE: this fourth line of an entity is reported with its place.
faulty() {
	printf 'kind: entity\nname: bad\nstorages: [sales]\n%s\n' "$1" >more.yaml &&
		refuses 2 "MATCH (bad) SELECT cents" "$2" && test_has more.yaml: err
}

test_expect_success 'a faulty entity gives its file, line and cause' '
	faulty "requird: [a]" "more.yaml:4: unknown key \"requird\"" &&
	faulty "required: [a]" "has no column \"a\"" &&
	faulty "rewrite: [a => b +]" "more.yaml:4: expected" &&
	faulty "rewrite: [f(\$a) => \$b]" "more.yaml:4: the variable \"\$b\"" &&
	faulty "rewrite: [1 => 2]" "more.yaml:4: a pattern is" &&
	faulty "rewrite: [basik]" "Did you mean \"basic\"?" &&
	faulty "query_processors: [processor: BasicFunctionProcessor]" "\"BasicFunctionsProcessor\"?" &&
	faulty "validators: [validator: GranularityValidator]" "argument \"minimum\" is missing" &&
	faulty "like: bad" "depends on itself"
'

test_expect_success 'a chain of documents has a limit' '
	seq 99 | awk "{ print \"--- {kind: entity, name: e\" \$1 \", like: e\" \$1 + 1 \"}\" }" >more.yaml &&
	refuses 2 "MATCH (e1) SELECT cents" "more.yaml:65: documents depend on each other deeper"
'

test_expect_success 'a faulty storage gives its file, line and cause' '
	printf "kind: storage\nname: bad\nlike: sales\npasses: [uuid: [recept]]\n" >more.yaml &&
	refuses 2 "MATCH (bad) SELECT cents" "more.yaml:4: storage \"bad\" has no column \"recept\"" &&
	printf "kind: storage\nname: bad\nlike: sales\npasses: [zipp: [a]]\n" >more.yaml &&
	refuses 2 "MATCH (bad) SELECT cents" "Did you mean \"zip\"?"
'

test_done
