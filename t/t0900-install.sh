#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='the quickstart, and tools installed from the tarball with no checkout'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"

SNUBA_NOW=$(($(date +%s) / 60 * 60))
export SNUBA_NOW

count() {
	snuba-query --project 9001 --since 2d -o jsonl 'SELECT count(*) AS n FROM events' | jq .n
}

test_expect_success 'the quickstart shows a table and a chart, with their commands' '
	"$SNUBA_SOURCE/etc/examples/events" >events &&
	CLICKHOUSE_HOST=127.0.0.1 CLICKHOUSE_HTTP_PORT=$(free_port) "$SNUBA_SOURCE/etc/quickstart" >out &&
	test_has "\$ snuba-query" out && test_has "KeyError: coupon_id" out && test_has "█" out &&
	test_prints "$(wc -l <events)" count
'

test_expect_success 'a second quickstart doubles no row' '
	"$SNUBA_SOURCE/etc/quickstart" >out && test_prints "$(wc -l <events)" count
'

test_expect_success 'the tarball installs into another prefix' '
	unset MAKEFLAGS MAKELEVEL MFLAGS &&
	mkdir build && (
		cd build &&
		"$SNUBA_SOURCE/configure" --quiet && make --silent dist && tar -xzf snuba-*.tar.gz &&
		cd snuba-*/ && ./configure --quiet --prefix="$test_scratch/prefix" CFLAGS=-O0 &&
		make --silent --jobs 2 install >/dev/null
	) && rm -rf build &&
	for page in "$SNUBA_SOURCE"/man/*; do
		test -f "prefix/share/man/man${page##*.}/${page##*/}" || return
	done
'

test_expect_success 'the installed tools run the tour of snuba(7)' '
	examples snuba.7 tour && mkdir -p etc/examples && cp "$SNUBA_SOURCE/etc/examples/events" etc/examples &&
	cat tour.[1-9] >tour && env PATH="$PWD/prefix/bin:/usr/bin:/bin" SNUBA_HOME="$PWD/installed" sh -e tour >out &&
	test "$(grep -c "python.*$(grep -c "\"platform\":\"python\"" events)" out)" -eq 2 &&
	test_has errors_local out && grep "500.*340" out
'

test_done
