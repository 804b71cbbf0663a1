#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='snuba-consume --resume and --follow: each line once, through kills and rotations'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"

consume='snuba-consume --storage outcomes_raw --patience 60s'

has_rows() {
	test "$(ch "SELECT count() FROM outcomes_raw_local")" -ge "$1"
}

test_expect_success 'setup' '
	use_engine_as_server &&
	snuba-migrate up >/dev/null &&
	start_proxy
'

test_expect_success 'a second run takes only what has been added' '
	outcomes 1 10 >app.log &&
	$consume --resume cron app.log &&
	$consume --resume cron app.log &&
	outcomes 11 20 >>app.log &&
	$consume --resume cron ./app.log &&
	has_outcomes 1 20
'

test_expect_success 'a half-written last line waits, and a whole one needs no newline' '
	outcomes 21 21 | head -c 30 >>app.log &&
	$consume --resume cron app.log 2>err &&
	test_has "app.log:21: the last line is unfinished" err &&
	outcomes 21 21 | tail -c +31 | tr -d "\n" >>app.log &&
	$consume --resume cron app.log &&
	has_outcomes 1 21 &&
	printf "\nbad\n" >>app.log &&
	test_expect_code 1 $consume --resume cron app.log 2>err &&
	test_has "app.log:22: " err &&
	has_outcomes 1 21
'

test_expect_success 'a log that was renamed, even twice, is finished first' '
	touch -d "-1 hour" app.log.9 && outcomes 900 901 >app.log.bak &&
	outcomes 22 25 >>app.log && mv app.log app.log.2 &&
	outcomes 26 30 >app.log.1 &&
	$consume --resume cron app.log &&
	has_outcomes 1 30 &&
	outcomes 31 35 >app.log &&
	$consume --resume cron app.log &&
	has_outcomes 1 35
'

test_expect_success 'so is one that was copied and truncated, though it has outgrown its past' '
	outcomes 36 40 >>app.log && cp app.log app.log-20270101 &&
	outcomes 41 99 >app.log &&
	$consume --resume cron app.log &&
	has_outcomes 1 99
'

test_expect_success 'naming the rotated files too doubles nothing' '
	$consume --resume cron app.log.? app.log-* app.log &&
	has_outcomes 1 99
'

test_expect_success 'a log that is gone is reported' '
	outcomes 100 110 >new && mv new app.log &&
	$consume --resume cron app.log 2>err &&
	test_has "any after line 59 are in doubt" err &&
	has_outcomes 1 110
'

test_expect_success 'two files with the same lines are two files' '
	forget &&
	outcomes 1 5 | tee one >two &&
	$consume --resume twins one two &&
	$consume --resume twins two one &&
	test_prints 10 ch "SELECT count() FROM outcomes_raw_local"
'

test_expect_success 'a batch whose reply was lost is built again as it was, though the file has grown' '
	forget &&
	outcomes 1 100 >grown &&
	echo drop=1 >proxy/mode &&
	start load env $via_proxy $consume --resume grown grown &&
	test_eventually 60 has_rows 100 &&
	crash load &&
	outcomes 101 200 >>grown &&
	$consume --resume grown grown &&
	has_outcomes 1 200
'

test_expect_success 'a load that is killed again and again ends with each row once' '
	forget &&
	outcomes 1 6000 >big &&
	for rows in 500 1500 2500 3500; do
		start load $consume --resume big --follow --max-batch-size 100 big &&
		test_eventually 60 has_rows $rows &&
		crash load || return 1
	done &&
	$consume --resume big big &&
	has_outcomes 1 6000
'

test_expect_success 'a pipe resumes if it brings the same lines, and is refused if not' '
	forget &&
	outcomes 1 50 | $consume --resume pipe &&
	outcomes 1 80 | $consume --resume pipe &&
	outcomes 1 60 | test_expect_code 2 $consume --resume pipe &&
	outcomes 1 90 | sed 70d | test_expect_code 2 $consume --resume pipe 2>err &&
	test_has "lacks its line 80" err &&
	has_outcomes 1 80
'

test_expect_success 'a run that stops within a line that is too long takes the rest for no message' '
	forget &&
	{ outcomes 1 1 && printf x && head -c 16777216 /dev/zero | tr "\0" " "; } >long &&
	test_expect_code 1 $consume --resume long long &&
	outcomes 2 3 >>long &&
	test_expect_code 1 $consume --resume long long &&
	has_outcomes 1 3 "number != 2" &&
	test_prints "$(sed -n 2p long | wc -c)" ch "SELECT sum(length(payload)) + 1 FROM quarantine_local"
'

test_expect_success '--follow keeps up with appends, half lines and both kinds of rotation' '
	forget &&
	outcomes 1 10 >live.log &&
	start follow $consume --resume live --follow --max-batch-time-ms 20 live.log &&
	test_eventually 60 has_rows 10 &&
	outcomes 11 12 | head -c -30 >>live.log &&
	test_eventually 60 has_rows 11 &&
	mv live.log live.log.1 && : >live.log &&
	outcomes 12 12 | tail -c 30 >>live.log.1 &&
	outcomes 13 20 >>live.log &&
	test_eventually 60 has_rows 20 &&
	signal follow STOP &&
	outcomes 21 30 >>live.log && mv live.log.1 live.log.2 && cp live.log live.log.1 &&
	outcomes 31 90 >live.log &&
	signal follow CONT &&
	test_eventually 60 has_outcomes 1 90
'

test_expect_success 'one name serves one process at a time' '
	test_expect_code 3 $consume --resume live live.log 2>err &&
	test_has "is held by process" err
'

test_expect_success 'SIGTERM ends it well, and the next run goes on from there' '
	finish follow TERM &&
	test_must_be_empty follow.err &&
	outcomes 91 95 >>live.log &&
	$consume --resume live live.log &&
	has_outcomes 1 95
'

shows_events() {
	test "$(snuba-query -o jsonl --since 2d --project 1 "SELECT count() AS n FROM events")" = "{\"n\":$1}"
}

test_expect_success 'an event that is logged for a deleted group shows while the log is followed' '
	{ events 1 2 7 && events 3 3 8 && delete_group 7; } >events.log &&
	start events snuba-consume --storage errors --follow --max-batch-time-ms 20 events.log &&
	test_eventually 60 shows_events 1 &&
	events 4 4 7 >>events.log &&
	test_eventually 60 shows_events 2 &&
	finish events TERM
'

test_done
