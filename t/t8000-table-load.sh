#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='loading any JSON into Scuba tables'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-scuba.sh"

export SNUBA_NOW=1767312000 # 2026-01-02

# The rows of a table, or of a file, with dotted names and no nulls.
flat='def flat($p): to_entries[] | select(.value != null) | ($p + .key) as $k | .value |
	if type == "object" then flat($k + ".") else {($k): .} end; [flat("")] | add'

test_expect_success 'on a fresh install, a load and a group-by agree with jq' '
	request_log 3000 >log.jsonl &&
	snuba-consume --table t log.jsonl 2>err &&
	test_has "time from \"ts\"; 0 of 3000 rows had none" err &&
	snuba-query -o jsonl "SELECT status, count(*), avg(ms) FROM t GROUP BY status" |
		jq -c "[.[]] | .[2] |= (. * 1e6 | round)" | sort >actual &&
	jq -sc "group_by(.status)[] |
		[.[0].status, length, (map(.ms) | add / length * 1e6 | round)]" log.jsonl >expect &&
	test_cmp expect actual
'

test_expect_success 'the logs of real programs come back as they were written' '
	for name in journal nginx caddy docker pino github; do
		load $name "$samples/$name.jsonl" && test_has "; 0 of" load.err &&
		jq -cS "$flat" "$samples/$name.jsonl" >expect &&
		snuba-query -o jsonl "SELECT * FROM $name ORDER BY row_time()" |
			jq -cS "if .[\"payload.commits\"] then .[\"payload.commits\"][] |= fromjson
				else . end | $flat" >actual &&
		test_cmp expect actual &&
		answers "SELECT toStartOfSecond(min(row_time())) FROM $name" \
			2026-01-01T00:00:00+00:00 || return
	done
'

test_expect_success 'an array, indented JSON, a BOM, CRLF and a banner give the same rows' '
	jq -s . "$samples/github.jsonl" >indented-array &&
	jq -jsc . "$samples/github.jsonl" >one-line &&
	jq . "$samples/github.jsonl" >indented &&
	{ printf "\357\273\277\r\n" && sed "s/\$/\r/" indented-array; } >windows &&
	snuba-consume --table t --emit rows "$samples/github.jsonl" | jq -c .data >expect &&
	has_lines 2 expect &&
	for file in indented-array one-line indented windows; do
		snuba-consume --table t --emit rows $file >out && jq -c .data out >actual &&
		test_cmp expect actual || return
	done &&
	{ echo "> app start" && cat "$samples/github.jsonl"; } >banner &&
	test_expect_code 1 snuba-consume --table t --emit rows banner >out 2>err &&
	jq -c .data out >actual && test_cmp expect actual && test_has "banner:1: " err
'

test_expect_success 'an array may be longer than any line, and is resumed' '
	request_log 30000 | sed "1s/^/[/; \$!s/\$/,/; \$s/\$/]/" | tr -d "\n" >long.json &&
	test $(wc -c <long.json) -gt 17000000 &&
	load long --resume once long.json && load long --resume once long.json &&
	answers "SELECT count(), uniqExact(request_id) FROM long" 30000,30000
'

test_expect_success 'other text is refused with a hint, and makes no table' '
	printf "a,b\n1,2\n" >csv && echo "[INFO] started" >text && gzip -c log.jsonl >log.gz &&
	for file in csv text; do
		test_expect_code 1 load none --resume $file $file &&
		test_has "neither JSON lines nor" load.err && test_has mlr load.err || return
	done &&
	test_expect_code 1 load none log.gz && test_has zcat load.err &&
	load none </dev/null && echo "[]" | load none &&
	refuses "SELECT count() FROM none" "there is no"
'

test_expect_success 'keys may have any name' '
	cat >odd.jsonl <<-\EOF &&
	{"a b":1,"a.b":2,"it'\''s":3,"\"q\"":4,"ключ":5,"select":6,"time":7,"weight":8,"data":9,"serial":10,"`t`":11,"%60":12,"":13,"a\\b":14,"x.:`Int64`":15,"a":16,"A":17,"n\nl":18,"time_key":19,"*":20}
	EOF
	load odd <odd.jsonl &&
	snuba-query -o jsonl "SELECT * FROM odd" | jq -S . >actual &&
	jq -S . odd.jsonl >expect && test_cmp expect actual &&
	answers "SELECT \"a b\" + a.b, sum(ключ), sum(\"select\"), sum(time), sum(weight), sum(data),
		count() FROM odd WHERE \"it'\''s\" = 3 AND serial = 10 GROUP BY 1" 3,5,6,7,8,9,1
'

test_expect_success 'large integers keep every digit, and dates stay strings' '
	cat >values.jsonl <<-\EOF &&
	{"n":1,"i":9007199254740993,"u":18446744073709551615,"d":"2026-01-01","a":[9007199254740993,0.5]}
	{"n":2,"i":-9223372036854775808,"u":-1,"h":123456789012345678901234567890,"d":"2026-01-01 10:00:00"}
	EOF
	load values --time-field none <values.jsonl &&
	answers "SELECT i, u, h, d FROM values ORDER BY n" "9007199254740993,18446744073709551615,null,2026-01-01; -9223372036854775808,-1,123456789012345678901234567890,2026-01-01 10:00:00" &&
	answers "SELECT a[1] FROM values WHERE i = 9007199254740993" 9007199254740993 &&
	answers "SELECT count() FROM values WHERE i = 9007199254740992" 0 &&
	answers "SELECT sum(u), sum(i) FROM values" 18446744073709551614,-9214364837600034815
'

test_expect_success 'a fraction of any length is stored as the nearest double' '
	python3 >fractions <<-\EOF &&
	import itertools, random
	random.seed(1)
	for whole, places in itertools.product(range(18), range(1, 25)):
	    x = random.uniform(-1, 1) * 10 ** whole
	    print("{\"x\":%.*f,\"a\":[%.*f],\"e\":%.*e}" % ((places, x) * 3))
	EOF
	jq -c "[.x + 0, .a[0] + 0, .e + 0]" fractions >expect &&
	snuba-consume --table t --emit rows fractions >out &&
	jq -c ".data | [.x + 0, .a[0] + 0, .e + 0]" out >actual &&
	test_cmp expect actual
'

test_expect_success '5,000 distinct keys, also in one row after many small ones' '
	{
		seq 8000 | sed "s/.*/{\"k0\":1}/" &&
		seq 5000 | jq -sc "map({\"k\\(.)\": .}) | add" &&
		seq 5000 | jq -c "{\"k\\(.)\": 1}"
	} | load wide &&
	answers "SELECT count(), sum(k0), sum(k1), sum(k4999) FROM wide" 13001,8000,2,5000 &&
	snuba-query -o jsonl "DESCRIBE wide" >keys && has_lines 5001 keys
'

test_expect_success 'a key may have any number of different strings, among rejected rows' '
	python3 >strings.jsonl <<-\EOF &&
	import json
	for n in range(66000):
	    row = {f"k{size}": f"s{n % size}" for size in (1, 255, 256, 257, 65535, 65536, 65537)}
	    print(json.dumps({"n": n, **row}))
	    if n % 20000 == 0:
	        print(json.dumps({key: "rejected" for key in row})[:-1])
	EOF
	test_expect_code 1 load strings --max-batch-time-ms 600000 strings.jsonl &&
	for size in 1 255 256 257 65535 65536 65537; do
		answers "SELECT uniqExact(k$size), count() FROM strings
			WHERE substring(k$size, 2) = toString(n % $size)" $size,66000 || return
	done
'

test_expect_success 'common and rare keys keep values of every type' '
	values="1 18446744073709551615 0.5 true \"s\" [1,2] [0.5] [true] [\"a\",\"\"] [] [null,\"a\",1]" &&
	for value in $values; do
		seq 150 | sed "s/.*/\"k&\":$value/" | paste -sd, - | sed "s/.*/{&}/"
	done | load every &&
	for key in k1 k99; do
		snuba-query -o jsonl "SELECT $key AS v FROM every" | sed "s/^{.v.://; s/}\$//" |
			tr -d " " | paste -sd" " - >actual &&
		test_prints "${values% *} [null,\"\\\"a\\\"\",\"1\"]" cat actual || return
	done
'

test_expect_success 'rows whose keys collide are quarantined whole, and can be replayed' '
	cat >collide.jsonl <<-\EOF &&
	{"ok":1}
	{"lost":[1],"a.b":1,"a":{"b":2}}
	{"lost":"x","a":1,"a":2}
	7
	{"ok":2,"a":{"b":null},"a.b":3}
	EOF
	(unset SNUBA_NOW && test_expect_code 1 load collide collide.jsonl) &&
	test_has "collide.jsonl:2: the key \"a.b\" comes twice" load.err &&
	answers "SELECT ok, a.b FROM collide ORDER BY ok" "1,null; 2,3" &&
	refuses "SELECT lost FROM collide" "has no key \"lost\"" &&
	snuba-query -o jsonl "SELECT * FROM quarantine WHERE offset = 2" >envelope &&
	test_prints "$(sed -n 2p collide.jsonl)" jq -r .payload envelope &&
	sed s/a.b/c/ envelope | snuba-consume --envelope &&
	answers "SELECT c, a.b FROM collide WHERE c = 1" 1,2
'

test_expect_success 'each spelling of a time gives the same moment' '
	for value in 1767225600.25 1767225600250 1767225600250000 1767225600250000000 \
		1.76722560025e9 \"1767225600.250\" \"2026-01-01T00:00:00.25Z\" \
		"\"2025-12-31 19:00:00,250 -05:00\"" "\"01/JAN/2026:01:00:00.25 +0100\""; do
		echo "{\"at\":{\"when\":$value}}"
	done | snuba-consume --table t --time-field at.when --emit rows >out &&
	has_lines 9 out && jq .time out | uniq >actual &&
	test_prints 1767225600250000 cat actual
'

test_expect_success 'the load says where times came from, and which rows had none' '
	cat >times.jsonl <<-\EOF &&
	{"n":1,"created_at":"2020-01-01","ts":1767225600}
	{"n":2,"time":0.25,"@timestamp":"2026-01-01T01:00:00Z"}
	{"n":3}
	{"n":4,"ts":"yesterday"}
	EOF
	load times times.jsonl &&
	test_has "time from \"ts\" or \"@timestamp\"; 2 of 4 rows had none" load.err &&
	test_has "1 of them because" load.err &&
	answers "SELECT toUnixTimestamp(row_time()) - 1767225600 FROM times ORDER BY n" \
		"0; 3600; 86400; 86400" &&
	test_expect_code 1 load times --time-field ts times.jsonl &&
	test_has "times.jsonl:4: field \"ts\" must be a time" load.err
'

test_expect_success 'a time range skips the rest' '
	snuba-query -o json "SELECT count() AS n FROM long WHERE ts >= '\''2026-01-01 23:00'\''" >out &&
	jq -e ".data[0].n == 1250 and .profile.rows < 15000" out
'

test_expect_success 'a weight must be a whole number' '
	printf "{\"r\":%s}\n" 10 \"20\" 30.0 0.1 0 true >weights &&
	test_expect_code 1 load weights --weight-field r weights &&
	test_has "weights:4: field \"r\" must be a whole number" load.err &&
	answers "SELECT count(), samples() FROM weights" 60,3
'

test_expect_success 'batches are stored once' '
	snuba-consume --table batched --emit batches log.jsonl >batches &&
	snuba-insert batches && snuba-insert batches &&
	answers "SELECT count(), sum(status) FROM batched" "$(rows "SELECT count(), sum(status) FROM t")"
'

test_expect_success 'a new key can be queried while its pipe is open, also after a drop' '
	mkfifo pipe && start piped sh -c "exec snuba-consume --table piped <pipe" && exec 9>pipe &&
	echo "{\"a\":1}" >&9 && test_eventually 30 answers "SELECT a FROM piped" 1 &&
	echo "{\"b\":2}" >&9 && test_eventually 60 answers "SELECT sum(b) FROM piped" 2 &&
	snuba-query "DROP TABLE piped" &&
	echo "{\"c\":3}" >&9 && test_eventually 60 answers "SELECT c FROM piped" 3 &&
	exec 9>&- && finish piped
'

test_expect_success 'wrong usage' '
	test_expect_code 2 load events </dev/null && test_has "name of an entity" load.err &&
	test_expect_code 2 load "a b" </dev/null &&
	test_expect_code 2 load t --storage errors </dev/null &&
	test_expect_code 2 snuba-consume --storage errors --time-field ts </dev/null
'

test_done
