# shellcheck shell=sh
# For tests of Scuba tables.  Source this after lib-engine.sh.

# shellcheck disable=SC2034 # the tests read it
samples=$SNUBA_SOURCE/t/scuba

request_log() {
	"$SNUBA_SOURCE/t/helper/request-log.py" "$@"
}

# load TABLE [OPTION...]: store standard input.  What the tool says goes to load.err.
load() {
	snuba-consume --table "$@" 2>load.err || { set -- $? && cat load.err && return "$1"; }
}

# rows QUERY [OPTION...]: print the result on one line, as "a,b; c,d".  Strings have no quotes.
rows() {
	snuba-query -o jsonl "$@" >rows.jsonl && python3 -c '
import json
rows = [json.loads(line).values() for line in open("rows.jsonl")]
text = lambda v: v if isinstance(v, str) else json.dumps(v, separators=(",", ":"))
print("; ".join(",".join(map(text, row)) for row in rows))'
}

# answers QUERY TEXT
answers() {
	test_prints "$2" rows "$1"
}

# refuses QUERY TEXT
refuses() {
	test_expect_code 1 snuba-query "$1" >out 2>err && test_has "$2" err
}
