#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='each tool, when a disk is full or its output is closed'

# A small disk needs mounts of the script's own, which some systems refuse.
if test -z "${SNUBA_TEST_OWN_MOUNTS-}" && unshare -rm mount -t tmpfs none /mnt 2>/dev/null; then
	SNUBA_TEST_OWN_MOUNTS=1 exec unshare -rm sh "$0" "$@"
fi
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"

test -n "${SNUBA_TEST_OWN_MOUNTS-}" && test_set_prereq SMALL_DISK

# Run a command whose output is a pipe that nobody reads, with SIGPIPE's action DFL or IGN.
into_closed_pipe() {
	perl -e '$SIG{PIPE} = shift eq "IGN" ? "IGNORE" : "DEFAULT";
		pipe my $from, my $to; close $from; open STDOUT, ">&", $to; exec @ARGV' "$@"
}

# Write to the disk until it is full.
fill() {
	! cat /dev/zero >>disk/filler 2>/dev/null
}

count_events() {
	snuba-query --project 1 --since 2d -o jsonl 'MATCH (events) SELECT count() AS n' | jq .n
}

test_expect_success 'set up' '
	events 1 5 >events && delete_group 9 >deletion &&
	echo "MATCH (events) SELECT event_id" >query &&
	snuba-consume --storage errors events &&
	snuba-subscribe add --project 1 "MATCH (events) SELECT count() AS n"
'

while read -r command; do
	test_expect_success "${command%% -*} says that it cannot print" '
		test_expect_code 3 $command </dev/null >/dev/full 2>err &&
		test_has "cannot write standard output: No space left" err &&
		test_expect_code 3 $command </dev/null >&- 2>err &&
		test_has "cannot write standard output: Bad file descriptor" err &&
		test_expect_code 3 into_closed_pipe IGN $command </dev/null 2>err &&
		test_has "cannot write standard output: Broken pipe" err &&
		test_expect_code 141 into_closed_pipe DFL $command </dev/null 2>err &&
		test_must_be_empty err
	'
done <<EOF
snql-parse --format query
snql-plan --project 1 --since 2d query
snuba-query --project 1 --since 2d -f query
snuba-consume --storage errors --emit batches events
snuba-replace --dry-run deletion
snuba-migrate status
snuba-trim --dry-run
snuba-doctor clickhouse
snuba-settings list
snuba-subscribe list
snuba-engine env
snuba-insert --help
snuba-api --link
EOF

test_expect_success 'a file of rejects never takes the place of a closed standard error' '
	echo bad | test_expect_code 1 sh -c "snuba-consume --storage errors --emit rows --rejects rejects 2>&-" &&
	test_prints bad jq -r .payload rejects
'

test_expect_success 'a file of rejects keeps no half line' '
	seq -f bad%g 100 >bad && rm rejects &&
	test_expect_code 3 sh -c "trap \"\" XFSZ; ulimit -f 4;
		snuba-consume --storage errors --emit rows --rejects rejects bad 2>/dev/null" &&
	test_expect_code 1 snuba-consume --storage errors --emit rows --rejects rejects bad 2>err &&
	jq -r .payload rejects >kept && tail -n 100 kept >last && test_cmp bad last
'

test_expect_success SMALL_DISK 'a first start with no room leaves nothing in the way of the next' '
	snuba-engine stop &&
	mkdir disk && mount -t tmpfs -o size=4k none disk && fill &&
	SNUBA_HOME=$PWD/disk/home &&
	for size in 4k 16k 32k 64k; do
		mount -o remount,size=$size disk &&
		test_expect_code 3 snuba-consume --storage errors --patience 1s events 2>err &&
		grep -i "space" err || return
	done &&
	mount -o remount,size=256m disk &&
	snuba-consume --storage errors events &&
	test_prints 5 count_events
'

test_expect_success SMALL_DISK 'on a full disk, tools read the truth and refuse to write' '
	echo "{\"a\":1}" | snuba-consume --table t &&
	outcomes 1 100 >outcomes && snuba-consume --storage outcomes_raw --resume run outcomes &&
	delete_group 1 | snuba-replace &&
	fill &&
	test_prints 0 count_events &&
	test_prints "{\"a\":1}" snuba-query -o jsonl "SELECT a FROM t" &&
	snuba-migrate check &&
	snuba-trim --dry-run >out && test_has outcomes_raw_local out &&
	outcomes 101 200 >>outcomes &&
	test_expect_code 3 snuba-consume --storage outcomes_raw --resume run --patience 1s outcomes 2>err &&
	test_has space err &&
	test_expect_code 3 snuba-settings set api.cache_ms 5 2>err && test_has space err
'

test_expect_success SMALL_DISK 'once there is room, each row is stored once' '
	rm disk/filler &&
	snuba-consume --storage outcomes_raw --resume run outcomes &&
	has_outcomes 1 200
'

test_expect_success SMALL_DISK 'snuba-trim asks for a little room, and does not wait for it' '
	later=SNUBA_NOW=$(($(date +%s) + 200 * 86400)) &&
	fill &&
	test_expect_code 3 env $later timeout 120 snuba-trim --quiet 2>err && test_has space err &&
	truncate --size=-8M disk/filler &&
	env $later snuba-trim --quiet &&
	test_prints 0 ch "SELECT count() FROM outcomes_raw_local"
'

test_expect_success SMALL_DISK 'the disk is given back' '
	snuba-engine stop && umount disk
'

test_done
