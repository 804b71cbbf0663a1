# shellcheck shell=sh
# Source this after test-lib.sh, to try variations of the messages in t/ingest/samples.txt.

# The samples are a few minutes older than this.
export SNUBA_NOW=1798761600 SNUBA_CATALOG="$SNUBA_SOURCE/t/ingest/every_type.yaml"

# samples STORAGE: its messages, one a line.
samples() {
	sed -n "s/^$1	//p" "$SNUBA_SOURCE/t/ingest/samples.txt"
}

# The value of the header that lets a storage's messages through.
header_of() {
	case $1 in
	groupedmessages) echo sentry_groupedmessage ;;
	groupassignees) echo sentry_groupasignee ;;
	esac
}

# envelopes STORAGE: wrap each line, as from offset 9 of partition 3.
envelopes() {
	jq -Rc --arg storage "$1" --arg table "$(header_of "$1")" '
		{partition: 3, offset: 9, ts: 1798761500250, headers: ["table", $table]} +
		if $storage == "eap_items" then {payload_base64: .} else {payload: .} end'
}

# use STORAGE [N]: the functions below vary its first or Nth sample.
use() {
	test_storage=$1 && samples "$1" | sed -n "${2-1}p" >sample && test -s sample
}

# try EDIT: change the sample with jq, and turn it into rows.  As jq would respell numbers and
# merge keys, a string "<<TEXT>>" stands for TEXT as it is, with ' for a double quote.
try() {
	: >replaced && jq -c "$1" sample >edited.json &&
		sed -E ":a; s/(\"<<[^>']*)'/\\1\"/; ta; s/\"<<//g; s/>>\"//g" edited.json |
		envelopes "$test_storage" >message.json &&
		snuba-consume --storage "$test_storage" --envelope --emit=rows \
			--replacements replaced message.json >rows 2>err
}

# gives EDIT PROJECTION EXPECTED: each row, through jq, on one line.
gives() {
	try "$1" || { cat err && return 1; }
	jq -c "$2" rows >projected && test_prints "$3" paste -s -d ' ' projected
}

# refuses EDIT CAUSE
refuses() {
	test_expect_code 1 try "$1" && test_must_be_empty rows && test_has "$2" err
}

# skips EDIT
skips() {
	try "$1" && test_must_be_empty rows && test_must_be_empty replaced
}
