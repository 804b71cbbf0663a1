#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-subscribe without Kafka: by the clock, from cron, and over the past'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-subscribe.sh"

# Yesterday's noon.
t0=$(date -u +%s -d 'yesterday 12:00')
day=$(date -u +%F -d "@$t0")
count='MATCH (requests) SELECT count() AS n'

# at SECONDS ARGUMENT...: snuba-subscribe, this long after t0.
at() {
	test_now=$((t0 + $1)) && shift
	SNUBA_NOW=$test_now snuba-subscribe "$@"
}

remove_all() {
	snuba-subscribe list -o jsonl | jq -r .id | xargs -r snuba-subscribe rm
}

# refuses TEXT ARGUMENT...: add rejects these arguments, and says this.
refuses() {
	text=$1 && shift
	test_expect_code 1 snuba-subscribe add "$@" >out 2>err && test_must_be_empty out &&
		test_has "$text" err
}

# The minutes after t0 hold 2, 5, 0, 9, 6 and 1 requests.
test_expect_success 'setup' '
	declare_requests &&
	{
		requests $t0 a 2 && requests $((t0 + 60)) a 4 && requests $((t0 + 119)) b 1 &&
		requests $((t0 + 180)) a 4 && requests $((t0 + 200)) b 5 &&
		requests $((t0 + 240)) b 6 && requests $((t0 + 300)) a 1
	} | snuba-consume --storage requests &&
	errors 1 $t0 $((t0 + 600)) 10 | snuba-consume --storage errors &&
	errors 2 $t0 $((t0 + 600)) 20 | snuba-consume --storage errors
'

test_expect_success 'wrong usage' '
	test_expect_code 2 snuba-subscribe &&
	test_expect_code 2 snuba-subscribe lst 2>err &&
	test_has "\"list\"" err &&
	test_expect_code 2 snuba-subscribe add MATCH requests &&
	test_expect_code 2 snuba-subscribe add --window 1500ms "$count" &&
	test_expect_code 2 snuba-subscribe run --clock --consumer-group g &&
	test_expect_code 2 snuba-subscribe run --dataset events --entity transactions &&
	snuba-subscribe run --help >out &&
	test_has --followed-consumer-group out
'

test_expect_success 'with no subscriptions, all is well' '
	snuba-subscribe list --check >out &&
	snuba-subscribe run --once >>out &&
	test_must_be_empty out
'

test_expect_success 'a new subscription has never run, and says what it needs' '
	id=$(at 1 add "$count") &&
	echo "$id" | grep -Ex "0/[0-9a-f]{32}" &&
	test_expect_code 1 at 2 list --check >out &&
	grep "$id.*never run" out &&
	at 2 why $id >out &&
	test_has "last run: never" out &&
	test_has "for a scheduler" out
'

test_expect_success 'run --once evaluates each period that has come due, once' '
	at 130 run --once >out &&
	at 130 run --once >>out &&
	at 184 run --once >>out &&
	test_prints 2 results length out &&
	at 245 run --once >>out &&
	test_prints "[[60,2],[120,5],[180,0],[240,9]]" \
		results "map([ends - $t0, .payload.result.data[0].n])" out
'

test_expect_success 'a result has the form that Sentry reads' '
	jq -nc --arg id $id --arg query "$count" --arg time ${day}T12:01:00 "{version: 3, payload: {
		subscription_id: \$id,
		request: {\$query, tenant_ids: {referrer: \"subscriptions_executor\", organization_id: 1}},
		result: {data: [{n: 2}], meta: [{name: \"n\", type: \"UInt64\"}]},
		timestamp: \$time, entity: \"requests\"}}" >expect &&
	head -n 1 out | test_cmp expect -
'

test_expect_success 'why tells of the last run and the next' '
	cat >expect <<-EOF &&
	$id: ok
	query:    $count
	runs:     on requests, every 1m, over the last 1m
	last run: $day 12:04:05, for the window that ends at $day 12:04:00
	result:   [{"n":9}]
	next:     the window that ends at $day 12:05:00
	waiting:  for the clock to reach $day 12:05:05
	EOF
	at 250 why ${id#0/} | test_cmp expect -
'

test_expect_success 'a subscription is overdue once its grace has passed' '
	at 425 list --check &&
	test_expect_code 1 at 426 list --check -o jsonl >out &&
	test_prints overdue jq -r .state out &&
	at 426 list --check --grace 1h &&
	at 426 why $id >out &&
	test_has "none has run since $day 12:04:05" out
'

test_expect_success 'what could not be written is not taken for done' '
	test_expect_code 3 at 305 run --once >/dev/full &&
	at 305 run --once >out &&
	test_prints "[300]" results "map(ends - $t0)" out
'

test_expect_success 'periods beyond the stale threshold are skipped, and counted' '
	at 3605 run --once --stale-threshold-seconds 100 >out 2>err &&
	test_prints "[3540,3600]" results "map(ends - $t0)" out &&
	test_has "skipped 53 periods" err
'

test_expect_success 'rm removes it, and the next run its progress' '
	keep=$(at 3605 add "$count") &&
	test_expect_code 1 snuba-subscribe rm 0/00000000000000000000000000000000 $id 2>err &&
	test_has "there is no subscription \"0/0000" err &&
	test_expect_code 1 snuba-subscribe why $id &&
	at 3665 run --once >out &&
	test_prints "[\"$keep\"]" results "map(.payload.subscription_id)" out &&
	test_prints 0 ch "SELECT count() FROM snuba_state FINAL WHERE NOT deleted AND field = '\''$id'\''"
'

test_expect_success 'a condition is reported when it starts and stops holding, across runs' '
	remove_all &&
	id=$(at 1 add --when "n > 4" "$count") &&
	for time in 65 125 185 245 305 365 425; do
		at $time run --once -o text || return 1
	done >out &&
	cat >expect <<-EOF &&
	$day 12:02:00 $id firing (n > 4) [{"n":5}]
	$day 12:03:00 $id resolved (n > 4) [{"n":0}]
	$day 12:04:00 $id firing (n > 4) [{"n":9}]
	$day 12:06:00 $id resolved (n > 4) [{"n":1}]
	EOF
	test_cmp expect out
'

test_expect_success 'backtest shows the same, and stores nothing' '
	at 430 why $id >before &&
	snuba-subscribe backtest --since @$t0 --until @$((t0 + 420)) $id >out 2>err &&
	test_cmp expect out &&
	test_has "fired 2 times, and held in 3 of 7 periods" err &&
	at 430 why $id | test_cmp before -
'

test_expect_success 'each group starts and stops by itself' '
	at 400 backtest --since 400s -o jsonl --when "n >= 4 AND h != '\''c'\''" \
		"$count BY host AS h" >out &&
	results ".[] | [ends - $t0, (.condition | .state, [.started[].h], [.stopped[].h] | [.] | flatten | sort)]" out >actual &&
	cat >expect <<-\EOF &&
	[120,["firing"],["a"],[]]
	[180,["resolved"],[],["a"]]
	[240,["firing"],["a","b"],[]]
	[300,["firing"],[],["a"]]
	[360,["resolved"],[],["b"]]
	EOF
	test_cmp expect actual &&
	test_prints "[[\"h\",\"n\"]]" results "map(.payload.result.meta | map(.name)) | unique" out
'

test_expect_success 'a long backtest keeps its order' '
	at 600 backtest --since 10m --resolution 1s --window 1m -o jsonl "$count" >out &&
	test_prints true results "map(ends - $t0) == [range(1; 601)]" out &&
	test_prints $((23 * 60)) results "map(.payload.result.data[0].n) | add" out &&
	test_expect_code 1 snuba-subscribe backtest --since 30d --resolution 1s "$count" 2>err &&
	test_has "the limit is 1000000" err
'

test_expect_success 'on an own dataset any query will do' '
	at 240 backtest --since 1m -o jsonl "match {match (requests) select max(ms) as top by host}
		select host, top where top > 1 order by top desc limit 1;" >out &&
	test_prints "[{\"host\":\"b\",\"top\":5}]" jq -c .payload.result.data out
'

test_expect_success 'a query for Sentry is stored as upstream can run it' '
	remove_all &&
	printf "\357\273\277match (events)\r\n-- all\r\nselect count() as n\r\n" |
		at 1 add --project 2 --window 2m &&
	snuba-subscribe list -o jsonl | jq -r .query | snql-parse --strict >/dev/null &&
	at 125 run --once >out &&
	test_prints "[3,6]" results "map(.payload.result.data[0].n)" out
'

test_expect_success 'add takes the body that Sentry posts' '
	echo "{\"project_id\":1,\"time_window\":600.0,\"resolution\":120,
		\"query\":\"MATCH (events) SELECT count() AS n\"}" | snuba-subscribe add >id &&
	snuba-subscribe list --entity events -o csv >out &&
	test_has "$(cat id),events,1,600,120," out
'

test_expect_success 'what is wrong is named at its place' '
	refuses "query:1:25: " "MATCH (requests) SELECT mss" &&
	test_has "Did you mean \"ms\"" err &&
	refuses "query:1:" "MATCH (requests) SELECT ," &&
	refuses "Did you mean \"requests\"" "MATCH (request) SELECT ms" &&
	refuses "condition:1:1: " --when "nn > 1" "$count" &&
	refuses "condition:1:" --when "n >" "$count" &&
	refuses "the condition: " --when "ms > 1" "$count" &&
	refuses "needs a project" "MATCH (events) SELECT count()" &&
	refuses "1 minute to 24 hours" --project 1 --window 2d "MATCH (events) SELECT count()" &&
	refuses "from 1 second" --resolution 0 "$count"
'

test_expect_success 'a subscription that fails affects no other, and is mended by itself' '
	remove_all &&
	bad=$(at 70 add "MATCH (requests) SELECT intDiv(45, count()) AS n") &&
	good=$(at 70 add "$count") &&
	test_expect_code 1 at 185 run --once >out 2>err &&
	test_has "subscription $bad fails for $day 12:03:00, which is given up" err &&
	test_expect_code 1 at 185 list --check >ailing &&
	grep "$bad.*failing" ailing &&
	test_lacks $good ailing &&
	at 185 why $bad | grep "^failure: .*zero" &&
	at 245 run --once >>out 2>err &&
	test_has "subscription $bad works again" err &&
	test_prints "[[120,180,240],[120,240]]" results "[(\"$good\", \"$bad\") as \$id |
		map(select(.payload.subscription_id == \$id) | ends - $t0)]" out
'

test_expect_success 'periods wait for a table that is missing' '
	snuba-subscribe rm $bad &&
	ch "RENAME TABLE requests TO away" &&
	(use_engine_as_server && test_expect_code 1 at 365 run --once >out 2>err) &&
	test_has "which is tried again" err &&
	ch "RENAME TABLE away TO requests" &&
	at 365 run --once >out &&
	test_prints "[6,1]" results "map(.payload.result.data[0].n)" out
'

test_expect_success 'an old subscription does not replay its past under a new scheduler' '
	remove_all &&
	at -200000 add --project 1 "MATCH (transactions) SELECT count()" &&
	at 65 run --once >out &&
	test_prints "[60]" results "map(ends - $t0)" out
'

test_expect_success 'a commit log in a pipe drives the windows, each at its jitter' '
	remove_all &&
	id=$(snuba-subscribe add --project 1 "MATCH (events) SELECT count() AS n") &&
	jitter=$(python3 -c "print(0x${id#0/} % 60)") &&
	{
		commit_record events:0:snuba-consumers 1 $((t0 + 999)) $((t0 + 30)) &&
		commit_record events:0:others 9 $((t0 + 9999)) &&
		echo "{\"key\":\"events:0:snuba-consumers\",\"payload\":\"nonsense\"}" &&
		commit_record events:0:snuba-consumers 2 $((t0 + 999)) $((t0 + 210 + jitter)) &&
		commit_record events:0:snuba-consumers 3 $((t0 + 999)) $((t0 + 100))
	} | snuba-subscribe run --entity events --commit-log - >out 2>err &&
	test_prints "[[0,0],[60,6],[120,6]]" results "map([ends - $t0, .payload.result.data[0].n])" out &&
	test_has "<stdin>:3: passing over" err &&
	commit_record events:0:snuba-consumers 4 $((t0 + 210 + jitter)).001 |
		snuba-subscribe run --entity events --commit-log - >out &&
	test_prints "[180]" results "map(ends - $t0)" out
'

test_expect_success 'in global mode the slowest partition decides' '
	{
		commit_record events:0:snuba-consumers 1 $((t0 + 30)) &&
		commit_record events:1:snuba-consumers 1 $((t0 + 30)) &&
		commit_record events:1:snuba-consumers 2 $((t0 + 330)) &&
		commit_record events:0:snuba-consumers 2 $((t0 + 150))
	} >log &&
	remove_all &&
	echo "{\"project_id\":1,\"time_window\":60,\"resolution\":60,
		\"query\":\"MATCH (events) SELECT count() AS n\"}" >record &&
	ch "INSERT INTO snuba_state (key, field, value) VALUES
		('\''subscriptions:events:1'\'', repeat('\''0'\'', 32), '\''$(cat record)'\'')" &&
	snuba-subscribe run --entity events --commit-log log --consumer-group p >out &&
	test_prints "[0,60,120,180,240]" results "map(ends - $t0)" out &&
	snuba-subscribe run --entity events --commit-log log --consumer-group g --watermark global >out &&
	test_prints "[0,60]" results "map(ends - $t0)" out
'

test_expect_success 'a record from the future closes no window of the future' '
	commit_record events:1:snuba-consumers 3 $((t0 + 99999)) |
		at 400 run --entity events --commit-log - --consumer-group p --watermark global >out &&
	test_must_be_empty out &&
	commit_record events:0:snuba-consumers 3 $((t0 + 99999)) |
		at 400 run --entity events --commit-log - --consumer-group p >out &&
	test_prints "[300,360]" results "map(ends - $t0)" out
'

# Two requests in the first minute, of which one stands for 10, and a third with a new key.
hits() {
	printf '{"time":%d,"ms":%d,"sample_rate":%d%s}\n' "$t0" 5 1 "" $((t0 + 1)) 70 10 "" \
		$((t0 + 60)) 9 1 ',"zone":"eu"' | snuba-consume --table hits --weight-field sample_rate
}

test_expect_success 'on a Scuba table, results and conditions equal the query for the window' '
	remove_all && hits &&
	query="SELECT zone, count() AS n, max(ms) AS top FROM hits GROUP BY zone" &&
	id=$(at 1 add --when "top > 50" "$query") &&
	at 125 run --once --every-result >out &&
	test_prints "[[60,\"firing\"],[120,\"resolved\"]]" results "map([ends - $t0, .condition.state])" out &&
	for from in $t0 $((t0 + 60)); do
		snuba-query -o jsonl --since @$from --until @$((from + 60)) "$query" || return 1
	done >expect &&
	test_prints "[11,1]" jq -sc "map(.n)" expect &&
	jq -c ".payload.result.data[]" out | test_cmp expect - &&
	at 125 backtest --since 125s --every-result -o jsonl $id | test_cmp out -
'

test_expect_success 'a scheduler waits for such a table if it is gone, and misses no period' '
	remove_all &&
	snuba-subscribe add --resolution 1s "SELECT count() AS n FROM hits" &&
	snuba-subscribe run --once --delay 0 >first &&
	snuba-query "DROP TABLE hits" &&
	start gone snuba-subscribe run --delay 0 --schedule-ttl 1 &&
	test_eventually 60 grep hits gone.err &&
	signal gone STOP && hits && signal gone CONT &&
	test_eventually 60 has_lines -ge 2 gone.out &&
	finish gone TERM &&
	test_has "hits: working again" gone.err &&
	cat first gone.out >out && is_unbroken 1 out
'

test_expect_success 'run follows the clock, finds new subscriptions, and keeps a second one out' '
	remove_all &&
	start clock snuba-subscribe run --delay 0 --schedule-ttl 1 --health-check-file health &&
	test_eventually 60 test -f health &&
	snuba-subscribe add --resolution 1s "$count" &&
	test_eventually 60 has_lines -ge 2 clock.out &&
	test_expect_code 3 snuba-subscribe run --once 2>err &&
	test_has "subscribe:requests:clock" err &&
	finish clock TERM &&
	snuba-subscribe run --once --delay 0 >>clock.out &&
	is_unbroken 1 clock.out &&
	test_prints true results "length == (unique | length)" clock.out
'

test_done
