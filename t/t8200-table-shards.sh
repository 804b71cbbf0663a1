#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Scuba tables on two shards'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-migrate.sh"
. "$SNUBA_SOURCE/t/lib-scuba.sh"

cat >queries <<'EOF'
SELECT status, count(*), sum(ms), avg(ms), p95(ms) FROM t GROUP BY status ORDER BY status;
SELECT count(), samples(), sum(left_only), max(right.only), count(tags) FROM t WHERE status >= 500;
SELECT * FROM t ORDER BY n LIMIT 8;
SELECT bucket(ts, '10m') AS time, count() FROM t GROUP BY time ORDER BY time;
DESCRIBE t
EOF

test_expect_success 'setup: each shard gets keys and types of its own' '
	seq 0 2 2000 | jq -c "{n: ., ts: (1767225600 + .), status: (200 + . % 3 * 150), ms: (. % 50),
		left_only: 1}" >shard1.jsonl &&
	seq 1 2 2000 | jq -c "{n: ., ts: (1767225600 + .), status: \"\\(200 + . % 3 * 150)\",
		ms: (. % 50 + 0.5), right: {only: \"x\\(.)\"}, tags: [.], rate: 2}" >shard2.jsonl &&
	on alone load t --weight-field rate shard1.jsonl shard2.jsonl &&
	on alone snuba-query -o jsonl -f queries >expect &&
	on alone snuba-engine stop &&
	use_two_shards && snuba-migrate up >/dev/null &&
	echo "{}" | load t &&
	for shard in shard1 shard2; do
		on cluster/$shard ch "TRUNCATE TABLE scuba_rows_t_local" &&
		on cluster/$shard load t --weight-field rate $shard.jsonl || return
	done
'

test_expect_success 'the answers are those of one node with all rows' '
	snuba-query -o jsonl -f queries >actual && test $(wc -l <actual) -gt 20 && test_cmp expect actual
'

test_expect_success 'rows spread over the shards, once' '
	snuba-consume --table spread --emit batches shard1.jsonl shard2.jsonl >batches &&
	snuba-insert batches && snuba-insert batches &&
	answers "SELECT count(), sum(n), count(tags) FROM spread" 2001,2001000,1000 &&
	share=$(on cluster/shard1 ch "SELECT count() FROM scuba_rows_spread_local") &&
	test $share -gt 850 && test $share -lt 1150
'

test_expect_success 'policies and DROP TABLE reach every shard' '
	snuba-trim --table spread --subsample 1s:4 >out && test_has "on shard 2" out &&
	answers "SELECT DISTINCT row_weight() FROM spread" 4 &&
	snuba-query "DROP TABLE spread" &&
	test_prints 0 on cluster/shard2 ch "SELECT count() FROM system.tables WHERE name LIKE '\''%spread%'\''"
'

test_expect_success 'a missing shard is an error, unless --partial is given' '
	test_prints 2001 rows --partial "SELECT samples() FROM t" 2>err &&
	test_has "covers 2 of 2 shards" err &&
	on cluster/shard1 snuba-engine stop &&
	test_expect_code 3 snuba-query "SELECT samples() FROM t" >out && test_must_be_empty out &&
	test_prints 1000,2000 rows --partial "SELECT samples(), count() FROM t" 2>err &&
	test_has "covers 1 of 2 shards" err &&
	snuba-query --partial -o json "DESCRIBE t" >out &&
	jq -e ".shards == 2 and .shards_covered == 1" out
'

test_done
