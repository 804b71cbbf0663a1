#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='errors, transactions and occurrences become the rows that upstream makes'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-ingest.sh"

# Two Nested arrays of a row, as one list of "key=value".
pairs() {
	echo "[.\"$1.key\", .\"$1.${2-value}\"] | transpose | map(\"\\(.[0])=\\(.[1])\") | join(\" \")"
}

test_expect_success 'an error fills its columns' '
	use errors &&
	gives . "[.project_id, .group_id, .timestamp, .timestamp_ms, .received, .span_id, .user]" \
		"[5,77,1798761000,1798761000608,1798761001,255,\"id:76\"]" &&
	gives . "[.event_id, .ip_address_v4, .http_referer, .partition, .offset, .message_timestamp]" \
		"[\"cfcfcfcf-cfcf-cfcf-cfcf-cfcfcfcfcfcf\",\"198.51.100.76\",\"https://example.com/\",3,9,1798761500]" &&
	gives . "[.\"modules.name\", .\"exception_frames.lineno\", .\"exception_stacks.mechanism_handled\"]" \
		"[[\"django\",\"redis\"],[5,15],[0]]"
'

test_expect_success 'its tags are sorted by key and value, repeats and all' '
	gives ".[2].data.tags = [[\"environment\", \"z\"], null, [1, true], [\"environment\", \"a\"], [\"n\", null]]" \
		"[($(pairs tags)), .environment]" "[\"1=true environment=a environment=z\",\"z\"]" &&
	refuses ".[2].data.tags = [[\"a\", \"b\", \"c\"]]" "\"[2].data.tags[]\" must be a pair" &&
	refuses ".[2].data.tags = {a: 1}" "must be an array"
'

test_expect_success 'its contexts are sorted, with the trace last' '
	gives ".[2].data.contexts.trace |= {trace_id: \"1E1E1E1E-1E1E-1E1E-1E1E-1E1E1E1E1E1E\", op: 4}" "$(pairs contexts)" \
		"\"device.battery_level=9.8 device.charging=False geo.city=São Paulo geo.country_code=BR os.name=Linux os.version=6.1 trace.op=4 trace.trace_id=1e1e1e1e1e1e1e1e1e1e1e1e1e1e1e1e\"" &&
	refuses ".[2].data.contexts.custom = \"text\"" "must be an object" &&
	refuses ".[2].data.contexts[\"x\" * 300000] = ([range(400) | {key: tostring, value: 1}] | from_entries)" \
		"more than 64 MiB of rows"
'

NUMBERS='["<<1.50>>", "<<-0>>", "<<1e2>>", "<<0.00001>>", "<<0.000001>>", "<<1e16>>", "<<18446744073709551616>>"]'
OBJECT='{b: [1, null], a: "é"}'

test_expect_success 'what is no string is spelled as Rust does for errors' '
	gives ".[2].data.sdk.integrations = $NUMBERS" ".sdk_integrations | join(\" \")" \
		"\"1.5 -0.0 100.0 0.00001 1e-6 1e+16 1.8446744073709552e+19\"" &&
	gives ".[2].data.title = $OBJECT" ".title | gsub(\"\\\"\"; \"\")" "\"{a:é,b:[1,null]}\""
'

test_expect_success 'exceptions, frames, threads and flags' '
	gives ".[2].data.exception.values |= [null, .[0], .[0]]" ".\"exception_frames.stack_level\"" "[0,0,1,1]" &&
	gives ".[2].data.exception.values[0].stacktrace.frames = [null, {lineno: -1}]" \
		"[.\"exception_frames.lineno\", .\"exception_frames.function\"]" "[[null],[null]]" &&
	refuses ".[2].data.exception.values[0].stacktrace.frames[1].in_app = 1" \
		"\"[2].data.exception.values[].stacktrace.frames[].in_app\" must be true or false, not 1" &&
	gives . .exception_main_thread 1 &&
	gives ".[2].data.threads.values[0].id = \"1\"" .exception_main_thread 0 &&
	gives ".[2].data.threads = []" .exception_main_thread null &&
	gives ".[2].data.contexts.flags.values = [{flag: \"a\", result: true}, {flag: \"b\"}]" "$(pairs flags)" "\"a=true\""
'

test_expect_success 'a hash that is no UUID is hashed; older names of fields work' '
	gives ".[2].primary_hash = \"abc\"" .primary_hash "\"90015098-3cd2-4fb0-d696-3f7d28e17f72\"" &&
	gives ".[2].data |= (del(.user) | .\"sentry.interfaces.User\" = {id: 8})" .user_id "\"8\""
'

test_expect_success 'a time is read in any usual spelling, and never guessed or wrapped' '
	for time in 2026-12-31T23:50:00Z 2027-01-01T01:50:00+02:00 "2026-12-31 23:50:00" 2027-1-1T0:50:00.5+01:00
	do
		gives ".[2].datetime = \"$time\"" .timestamp 1798761000 || return
	done &&
	for time in yesterday 2026-02-30T00:00:00.000000Z 1969-12-31T23:59:59Z 2106-02-07T06:28:16Z
	do
		refuses ".[2].datetime = \"$time\"" "column \"timestamp\", of type DateTime, cannot hold \"$time\"" || return
	done
'

test_expect_success 'retention is stored as sent, and rows past it are counted' '
	gives ".[2].retention_days = 7" .retention_days 7 &&
	gives ".[2].retention_days = 3651" .retention_days 90 &&
	(export SENTRY_EVENT_RETENTION_DAYS=45 && gives "del(.[2].retention_days)" .retention_days 45) &&
	test_must_be_empty err &&
	gives ".[2].datetime = \"2026-10-02T23:59:59Z\"" .retention_days 90 &&
	test_has retention err
'

test_expect_success 'all of an error is checked, even what is not stored' '
	refuses ".[2].data.unused = \"<<1e400>>\"" "a number is out of range" &&
	refuses ".[2].data.unused = \"<<01>>\"" "leading zero" &&
	refuses ".[2].message = \"<<1,'\''message'\'':2>>\"" "a key is repeated" &&
	refuses "del(.[2].group_id)" "field \"[2].group_id\" is missing" &&
	refuses ".[2].data.type = \"transaction\"" "a transaction is not an error" &&
	refuses ".[0] = 3" "must be the version 2" &&
	refuses ".[:3]" "an insert must have four elements"
'

test_expect_success 'a replacement is forwarded as it came' '
	use errors 2 &&
	try . &&
	test_must_be_empty rows &&
	test_cmp sample replaced &&
	refuses "del(.[2].project_id)" "\"[2].project_id\" is missing" &&
	refuses ". + [{}]" "a replacement must have three elements"
'

test_expect_success 'a transaction fills its columns' '
	use transactions &&
	gives . "[.start_ts, .start_ms, .finish_ts, .finish_ms, .duration, .transaction_status, .span_id]" \
		"[1798761000,250,1798761001,500,1250,5,255]" &&
	gives . "[.\"spans.op\", .\"spans.group\", .\"spans.exclusive_time_32\"]" \
		"[[\"cache.get\",\"db\",\"db\",\"http.server\"],[12,10,11,13],[0.25,4.75,1.5,7.5]]" &&
	gives . "[($(pairs measurements)), ($(pairs span_op_breakdowns))]" "[\"fcp=1199 lcp=2217.82\",\"ops.db=6.25\"]" &&
	gives ".[2].data.start_timestamp += 5" .duration 0 &&
	refuses ".[2].data.start_timestamp = 0" "does not fit column \"duration\""
'

test_expect_success 'its tags may be an object; the last of a key wins, and empty ones go' '
	gives ".[2].data.tags = [[\"b\", 1], [\"a\", true], [\"b\", 2], [\"c\", \"\"]]" "$(pairs tags)" "\"a=True b=2\"" &&
	gives ".[2].data.tags = {environment: \"dev\"} | .[2].release = \"r\"" "[.environment, .release]" "[\"dev\",\"r\"]" &&
	gives ".[2].data.tags = [] | .[2].data.contexts.replay.replay_id = \"ab\" * 16" "$(pairs tags)" \
		"\"replayId=abababababababababababababababab\""
'

test_expect_success 'its contexts keep their order, less what has a column' '
	gives ".[2].data.contexts |= {trace: (.trace + {data: {\"thread.id\": 7}}), app: {start_type: \"cold\", z: 1, a: \"\"}}" \
		"[($(pairs contexts)), .app_start_type]" \
		"[\"trace.op=http.server trace.status=not_found trace.sampled=True trace.thread_id=7 app.z=1 geo.country_code=BR geo.city=São Paulo\",\"cold\"]"
'

test_expect_success 'what is no string is spelled as Python does for transactions' '
	gives ".[2].data.tags = ($NUMBERS + [\"<<NaN>>\"] | to_entries | map([\"k\\(.key)\", .value]))" ".\"tags.value\" | join(\" \")" \
		"\"1.5 0 100.0 1e-05 1e-06 1e+16 18446744073709551616 nan\"" &&
	gives ".[2].data.user.id = $OBJECT" ".user_id | gsub(\"[\\\"\\\\\\\\]\"; \"\")" "\"{b: [1, null], a: u00e9}\"" &&
	gives ".[2].data.user = \"<<{'\''id'\'':1},'\''user'\'':{'\''email'\'':2}>>\"" "[.user_id, .user_email]" "[null,\"2\"]"
'

test_expect_success 'at most 2,000 spans and 10 groups are stored' '
	gives ".[2].data.spans = [range(2500) | {op: \"op\\(. % 7)\", hash: \"1\", exclusive_time: .}] | .[2].group_ids = [range(12)]" \
		"[(.\"spans.op\" | length, . == sort), (.group_ids | length)]" "[2000,true,10]"
'

test_expect_success 'errors, replacements and old transactions are skipped' '
	skips ".[2].data.type = \"error\"" &&
	skips "[2, \"end_merge\", {}]" &&
	skips "del(.[2].data.contexts.trace)" &&
	test_must_be_empty err &&
	skips ".[2].retention_days = 1 | .[2].data.timestamp -= 86400" &&
	test_has retention err &&
	refuses ".[2].data.spans[1].hash = \"xyz\"" "must be at most 16 hexadecimal digits, not \"xyz\""
'

test_expect_success 'an occurrence fills its columns' '
	use search_issues &&
	gives . "[.search_title, .occurrence_type_id, .detection_timestamp, .client_timestamp, .timestamp_ms, .release]" \
		"[\"N+1 query\",1006,1798761002,1798761000,1798761000608,\"shop@2.0\"]" &&
	gives ".[2].data += {client_timestamp: 1798760000.5, start_timestamp: 10.9, timestamp: 12.1}" \
		"[.client_timestamp, .timestamp_ms, .transaction_duration]" "[1798760000,1798760000500,2000]" &&
	gives ".[2].group_first_seen = \"1960-01-01T00:00:00Z\"" .group_first_seen null &&
	gives ".[2].occurrence_data.fingerprint = [range(120) | tostring]" ".fingerprint | length" 99 &&
	skips ".[2].occurrence_data.detection_time = 1" &&
	refuses ".[1] = \"delete\"" "must be \"insert\"" &&
	refuses "del(.[2].datetime)" "\"[2].datetime\" is missing"
'

test_done
