#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='the examples of snql(7), mql(7) and snql-parse(1) run'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lang/sessions.sh"

test_expect_success 'SnQL runs, and all but the last example is strict' '
	examples snql.7 snql &&
	snuba-query -f snql.1 &&
	for file in snql.[2-7]
	do
		snuba-query --since 1d --project 1 -f $file || return 1
	done &&
	snql-parse --strict snql.[1-6] >records &&
	test ! -e snql.8
'

test_expect_success 'MQL runs, with the mappings shown' '
	load_sessions &&
	examples mql.7 mql &&
	cp mql.1 "$SNUBA_HOME/mappings.json" &&
	echo "{\"mapping_meta\": {\"h\": {\"20\": \"release\"}}}" >messages.jsonl &&
	sh -e mql.2 && test_prints 20 jq -r .release mappings.json &&
	sh -e mql.3 >out && grep "70.*1\.0" out &&
	sh -e mql.4 >out && test_has 0.857 out &&
	sh -e mql.5 >out && grep "2.*1\.0" out &&
	test ! -e mql.6
'

test_expect_success 'snql-parse tidies, and feeds jq' '
	examples snql-parse.1 parse &&
	test_prints "MATCH (events)
SELECT count() AS n
BY level
ORDER BY n ASC;" sh -e parse.1 &&
	test_prints "level
user" sh -e parse.2
'

test_done
