#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='datasets that users declare in YAML: conversions, and faults in the mapping'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-ingest.sh"

test_expect_success 'a column is filled from the field of its name, or as the mapping says' '
	use every_type &&
	gives . "[.at, .signed, .single, .day, .old_day, .fine, .colour, .price, .words, .grid, .sizes, .extra]" \
		"[1798757400,-7,0.1,\"2026-12-31\",\"1931-02-03\",1798761000125,\"green\",\"12.50\",[\"a\",null],[[1],[2,3]],{\"5\":[1.5]},{\"a\":{\"b\":1}}]" &&
	gives . "[.\"labels.key\", .\"labels.value\", .label_k, .\"parts.count\", .second, .from_ms, .fixed, .line]" \
		"[[\"k\",\"n\"],[\"v\",\"1\"],\"v\",[2,0],9,1798761000005,\"none\",9]"
'

test_expect_success 'a value is converted where its meaning is plain' '
	gives ".small = \"8\" | .signed = \"<<-5.0>>\" | .single = \"1e3\" | .flag = \"no\" | .text = {a: [1]} | .colour = 3" \
		"[.small, .signed, .single, .flag, .text, .colour]" "[8,-5,1000,false,\"{\\\"a\\\":[1]}\",\"red\"]" &&
	gives ".v6 = \"192.0.2.1\" | .at = \"1798761000\" | .fine = \"<<-0.001>>\"" "[.v6, .at, .fine]" \
		"[\"::ffff:192.0.2.1\",1798761000,-1]"
'

test_expect_success 'what does not fit is rejected, never wrapped, cut or rounded' '
	for edit in ".small = 256" ".small = -1" ".small = 1.5" ".small = \"\"" ".signed = -32769" ".single = 1e39" \
		".wide = \"<<170141183460469231731687303715884105728>>\"" ".flag = 2" ".code = \"abcd\"" ".id = 5" \
		".v4 = \"::1\"" ".day = \"1969-12-31\"" ".old_day = \"1899-12-31\"" ".at = 1798761000000" \
		".colour = \"blue\"" ".price = 0.125" ".price = 10000" ".words = \"a\"" ".grid = [[-1]]" \
		".sizes = {x: []}" ".extra = [1]"
	do
		column=${edit%% *} &&
		refuses "$edit" "column \"${column#.}\", of type" || return
	done &&
	refuses ".at = null" "\"at\" must be a value" &&
	refuses "del(.at)" "\"at\" is missing" &&
	refuses "[.]" "the message must be an object" &&
	refuses ".parts = [5]" "\"parts[]\" must be an object"
'

test_expect_success 'a rejected message leaves nothing of itself among its neighbours' '
	jq -c "., (.grid = [[1], [2, -3]]), (.text = null), (.parts[1].count = 300), ." sample >mixed &&
	test_expect_code 1 snuba-consume --storage every_type --emit rows mixed >rows 2>err &&
	test_has "mixed:2: " err &&
	test_has "mixed:4: " err &&
	jq -c "[.line, .text, .grid, .\"parts.name\"]" rows >actual &&
	cat >expected <<-\EOF &&
	[1,"é",[[1],[2,3]],["x","y"]]
	[3,null,[[1],[2,3]],["x","y"]]
	[5,"é",[[1],[2,3]],["x","y"]]
	EOF
	test_cmp expected actual
'

test_expect_success 'size and nesting have limits' '
	refuses ".unused = \"<<\" + \"[\" * 1100 + \"]\" * 1100 + \">>\"" "nested too deeply" &&
	refuses ".words = \"<<[\" + \"0,\" * 1000000 + \"0]>>\"" "more than a million values" &&
	gives ".unused = \"<<[\" + \"0,\" * 1000000 + \"0]>>\"" .small 7
'

# storage COLUMNS LINE...: declare the storage "mine", with these lines as its stream, from line 5.
storage() {
	printf 'kind: storage\nname: mine\nschema: {columns: [%s]}\nstream_loader:\n' "$1" >mine.yaml &&
		shift && printf '  %s\n' "$@" >>mine.yaml
}

mine() {
	echo "$1" | SNUBA_CATALOG=mine.yaml snuba-consume --storage mine --emit rows 2>err
}

test_expect_success 'each element of an array can be a row' '
	storage "host String, n UInt8" "rows: points" "fields: {n: \"points[]\"}" &&
	mine "{\"points\": [1, 2], \"host\": \"a\"}" >rows &&
	test_prints "[[\"a\",1],[\"a\",2]]" jq -sc "map([.host, .n])" rows &&
	storage "n UInt8" "rows: \"\"" "fields: {n: \"[].n\"}" &&
	mine "[{\"n\": 1}, {\"n\": 2}]" >rows &&
	test_prints "[1,2]" jq -sc "map(.n)" rows
'

test_expect_success 'a strict stream converts nothing' '
	storage "n UInt8" "strict: true" &&
	test_prints "{\"n\":5}" mine "{\"n\": 5}" &&
	test_expect_code 1 mine "{\"n\": \"5\"}" &&
	test_expect_code 1 mine "{\"n\": null}" &&
	test_expect_code 1 mine "{\"n\": 5, \"n\": 5}"
'

test_expect_success 'the arrays of a Nested column must be equally long' '
	storage "t.a Array(UInt8), t.b Array(UInt8)" "fields: {t.a: a, t.b: b}" &&
	test_expect_code 1 mine "{\"a\": [1], \"b\": []}" &&
	test_has "must have as many elements" err
'

faulty() {
	test_expect_code 2 mine "{}" && test_has "mine.yaml:$1" err
}

test_expect_success 'a fault in a mapping gives its file, line and cause' '
	storage "total UInt8" fields: "  totl: x" &&
	faulty "6: table \"mine\" has no column \"totl\"" &&
	test_has "Did you mean \"total\"?" err &&
	storage "n UInt8" fields: "  n: a..b" &&
	faulty "6: \"a..b\" is not a path" &&
	storage "n UInt8" fields: "  n: a[].b" &&
	faulty "6: \"a[].b\" is many values" &&
	storage "n UInt8" fields: "  n: {as: flags}" &&
	faulty "6: there is no conversion \"flags\"" &&
	storage "n UInt8" fields: "  n: {as: milliseconds}" &&
	faulty "6: column \"n\", of type UInt8, cannot take" &&
	storage "n UInt8" fields: "  n: \$ofset" &&
	faulty "6: there is no source \"\$ofset\"" &&
	storage "n UInt8" fields: "  n: {default: 300}" &&
	faulty "6: column \"n\", of type UInt8, cannot hold 300" &&
	storage "n UInt8, m UInt8 ALIAS n" fields: "  m: x" &&
	faulty "6: column \"m\" is computed" &&
	storage "n Tuple(UInt8)" "default_topic: t" &&
	faulty "4: messages cannot fill column \"n\"" &&
	storage "n UInt8" "processor: ErrorProcessor" &&
	faulty "5: there is no processor" &&
	storage "n UInt8" "processor: OutcomesProcessor" &&
	faulty "4: table \"mine\" has no column \"outcome\""
'

test_done
