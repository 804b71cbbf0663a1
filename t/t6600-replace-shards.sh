#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='replacing and trimming on two shards'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"
. "$SNUBA_SOURCE/t/lib-replace.sh"

rows() {
	on "cluster/shard$1" ch "SELECT count() FROM errors_local"
}

test_expect_success 'each shard replaces its own rows' '
	use_two_shards &&
	snuba-migrate up >/dev/null &&
	{ events 1 30 1 && events 31 40 2 && events 41 60 3; } | snuba-consume --storage errors &&
	first=$(rows 1) second=$(rows 2) &&
	test $first -gt 0 && test $second -gt 0 &&
	merge 1 2 | snuba-replace --dry-run >out &&
	test_has ": 30 rows" out &&
	{ merge 1 2 && delete_group 3; } | snuba-replace &&
	test_prints 2:40 groups
'

test_expect_success 'with a shard down it fails, and the repeat finishes the job' '
	replacement tombstone_events "event_ids: [id(range(1; 11))]" >tombstones &&
	on cluster/shard2 snuba-engine stop &&
	test_expect_code 3 snuba-replace tombstones &&
	test_expect_code 3 snuba-trim &&
	use_two_shards &&
	snuba-replace tombstones &&
	test_prints 2:30 groups
'

test_expect_success 'snuba-trim merges on each, and reports the sum' '
	snuba-trim >out &&
	grep "^errors_local  *60 " out &&
	test_prints $first rows 1 &&
	test_prints $second rows 2 &&
	test_prints 2:30 groups
'

test_done
