#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-consume --emit: lines, envelopes and rejects, with no server'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"

rows() {
	snuba-consume --storage outcomes_raw --emit rows "$@"
}

test_expect_success 'each line becomes a row, in order, from files or standard input' '
	outcomes 1 5000 >good &&
	outcomes 5001 5002 | rows good - >out 2>err &&
	seq 5002 >expected &&
	jq .quantity out >actual &&
	test_cmp expected actual &&
	test_must_be_empty err &&
	test ! -e "$SNUBA_HOME"
'

test_expect_success 'empty input gives nothing' '
	rows </dev/null >out &&
	test_must_be_empty out
'

test_expect_success 'a BOM, CRLF, blank lines and a missing last newline change nothing' '
	outcomes 1 3 >clean &&
	rows clean >expected &&
	{ printf "\357\273\277" && sed "s/\$/\r/; 2s/^/\r\n \t\n  /" clean | head -c -2; } >messy &&
	rows messy >actual &&
	test_cmp expected actual
'

test_expect_success 'a file in another form is refused, with the cause' '
	gzip <clean >clean.gz &&
	test_expect_code 1 rows clean.gz 2>err &&
	test_has "clean.gz is compressed with gzip" err &&
	iconv -t UTF-16 clean >wide &&
	test_expect_code 1 rows wide 2>err &&
	test_has "wide is UTF-16" err &&
	jq . clean | test_expect_code 1 rows 2>err &&
	test_has "<stdin> is indented JSON" err &&
	tr "\n" "\r" <clean | test_expect_code 1 rows 2>err &&
	test_has "ends its lines with CR alone" err
'

test_expect_success 'a bad line is reported with its file, line and cause; the rest go on' '
	{ outcomes 1 1 && echo && echo "{\"org_id\": tru" && outcomes 2 2; } >mixed &&
	test_expect_code 1 rows mixed >out 2>err &&
	has_lines 2 out &&
	grep "^snuba-consume: mixed:3: .*(at byte" err &&
	test_has "3 read = 2 stored + 0 skipped + 0 forwarded + 1 rejected" err
'

test_expect_success '--rejects keeps them whole, binary ones too, and they replay once mended' '
	{ outcomes 7 7 | sed s/org_id/org_id\\\"/ && printf "x\377y\n"; } >bad &&
	test_expect_code 1 rows --rejects rejects bad 2>err &&
	test_prints "[\"outcomes_raw\",\"bad\",1,null]
[\"outcomes_raw\",\"bad\",2,\"eP95\"]" jq -c "[.storage, .topic, .offset, .payload_base64]" rejects &&
	jq -c "select(.payload) | .payload |= sub(\"org_id.\"; \"org_id\")" rejects >mended &&
	snuba-consume --envelope --emit rows mended >out &&
	test_prints 7 jq .quantity out
'

test_expect_success 'neither a full disk nor an earlier crash spoils a line of the rejects' '
	seq 100 >numbers && printf "{\"cut" >torn &&
	(trap "" XFSZ && ulimit -f 4 && test_expect_code 3 rows --rejects torn numbers 2>err) &&
	test_expect_code 1 rows --rejects torn numbers 2>err &&
	tail -n +2 torn | jq -r .payload | test_cmp numbers -
'

test_expect_success 'the rejects cannot go to the file that is being read' '
	test_expect_code 2 rows --envelope --rejects rejects rejects 2>err &&
	test_has "both read and written" err
'

test_expect_success 'an envelope gives its place; its payload is text, base64 or JSON' '
	events 1 1 | jq -cR "{topic: \"events\", partition: 3, offset: 9, ts: 1700000000000} +
		({payload: .}, {payload_base64: @base64}, {payload: fromjson})" >envelopes &&
	snuba-consume --storage errors --envelope --emit rows envelopes >out &&
	has_lines 3 out &&
	sort -u out >same &&
	test_prints "[3,9]" jq -c "[.partition, .offset]" same
'

test_expect_success 'a line that is no envelope, or names no storage, is rejected' '
	test_expect_code 1 rows --envelope clean 2>err &&
	test_has "clean:3: not an envelope" err &&
	test_expect_code 1 snuba-consume --envelope --emit rows envelopes 2>err &&
	test_has "envelopes:1: the envelope names no storage" err
'

test_expect_success 'a replacement goes to --replacements, and is an error without it' '
	delete_group 1 >replacement &&
	events 1 2 | cat - replacement >both &&
	snuba-consume --storage errors --emit rows --replacements forwarded both >out &&
	has_lines 2 out &&
	test_cmp replacement forwarded &&
	test_expect_code 1 snuba-consume --storage errors --emit rows both >out 2>err &&
	test_has "both:3: this replacement has nowhere to go" err
'

test_expect_success 'a line may have 16 MiB, and no more' '
	padded() { outcomes 1 1 | tr -d "\n" | cat - /dev/zero | tr "\0" " " | head -c "$1" && echo; } &&
	{ padded 16777216 && padded 16777217 && padded 40000000 && outcomes 2 2; } >long &&
	test_expect_code 1 rows --rejects pieces long >out 2>err &&
	has_lines 2 out &&
	test_has "long:2: the line is longer than 16 MiB" err &&
	test_prints "[2,2,3,3,3]" jq -sc "map(.offset)" pieces &&
	sed -n 2,3p long | tr -d "\n" >expected &&
	jq -j .payload pieces | cmp expected -
'

test_expect_success 'the hole that truncation leaves under a writer is no line, however large' '
	truncate -s 20M holed && outcomes 1 1 >>holed &&
	rows holed >out && has_lines 1 out
'

test_expect_success 'a slow pipe is flushed by time' '
	mkfifo pipe &&
	start slow snuba-consume --storage outcomes_raw --emit rows --max-batch-time-ms 50 pipe &&
	exec 8>pipe &&
	outcomes 1 2 >&8 &&
	test_eventually 60 has_lines 2 slow.out &&
	outcomes 3 3 >&8 &&
	test_eventually 60 has_lines 3 slow.out &&
	exec 8>&- &&
	finish slow
'

test_expect_success 'a terminal is shown progress' '
	cat >progress.sh <<-\EOF &&
		{ cat good; until grep -q "5000 messages" screen; do sleep 0.1; done; } |
			snuba-consume --storage outcomes_raw --emit batches >/dev/null
	EOF
	timeout 60 script -qefc "sh progress.sh" screen </dev/null &&
	test_has "a second, 0 rejected" screen
'

test_expect_success 'a full disk is a failure' '
	test_expect_code 3 rows good >/dev/full 2>err &&
	test_has "cannot write standard output" err
'

test_expect_success 'wrong usage is refused before anything is read' '
	test_expect_code 2 snuba-consume good &&
	test_expect_code 2 snuba-consume --storage erors --emit rows good 2>err &&
	test_has "Did you mean \"errors\"" err &&
	test_expect_code 2 rows good absent >out 2>err &&
	test_has "cannot read absent" err &&
	test_must_be_empty out &&
	test_expect_code 2 rows --resume x good &&
	test_expect_code 2 rows --consumer-group g good &&
	test_expect_code 2 snuba-consume --storage groupedmessages --storage groupassignees \
		--consumer-group g 2>err &&
	test_has "would both read topic \"cdc\"" err
'

test_expect_success 'Kafka offsets are never committed for the embedded engine unasked' '
	test_expect_code 2 snuba-consume --storage errors --consumer-group g 2>err &&
	test_has CLICKHOUSE_HOST err
'

test_expect_success 'a password that is written wrongly does not show in the error' '
	printf "clusters:\\n- name: a\\n  node: 127.0.0.1:1\\n  password: *hunter2\\n" >clusters.yaml &&
	test_expect_code 2 env SNUBA_CLUSTERS=clusters.yaml snuba-migrate status 2>err &&
	test_has "clusters.yaml:4: no anchor comes before this alias" err &&
	test_lacks hunter2 err &&
	test_expect_code 2 env SNUBA_KAFKA_OPTIONS="sasl.password=my hunter2" \
		snuba-consume --storage errors --consumer-group g --emit rows 2>err &&
	test_has "SNUBA_KAFKA_OPTIONS has a word that is not NAME=VALUE" err &&
	test_lacks hunter2 err
'

test_done
