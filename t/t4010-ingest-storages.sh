#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='the messages of the other built-in storages become their rows'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-ingest.sh"

# Adler-32 of a metric's ids, and then of each argument: text, or #NUMBER for eight bytes.
series() {
	python3 -c '
import sys, zlib
parts = ["#1", "#2", "#7"] + sys.argv[1:]
print(zlib.adler32(b"".join(int(p[1:]).to_bytes(8, "little") if p[0] == "#" else p.encode() for p in parts)))' "$@"
}

test_expect_success 'outcomes' '
	use outcomes_raw &&
	gives . "[.timestamp, .org_id, .key_id, .outcome, .reason, .category, .quantity, .quantity64]" \
		"[1798761000,3,12,5,\"queue_overflow\",2,7,7]" &&
	gives "{outcome: 1}" "[.category, .quantity, .quantity64, .key_id]" "[1,1,1,null]" &&
	gives ".quantity = 4294967296" "[.quantity, .quantity64]" "[0,4294967296]" &&
	gives ".reason = \"mine\"" .reason null &&
	gives ".reason = \"mine\" | .outcome = 1" .reason "\"mine\"" &&
	gives ".unused = \"<<1e400>>\"" .org_id 3 &&
	refuses ".outcome = 256" "column \"outcome\", of type UInt8, cannot hold 256" &&
	refuses ".quantity = \"<<5.0>>\"" "\"quantity\" must be a whole number" &&
	refuses ".event_id = \"\\u001b[2J\"" "cannot hold \"\\x1b[2J\""
'

test_expect_success 'ids keep all 64 bits' '
	try ".key_id = \"<<18446744073709551615>>\"" &&
	test_has "\"key_id\":18446744073709551615" rows &&
	refuses ".key_id = \"<<18446744073709551616>>\"" "from 0 to 2^64 - 1"
'

test_expect_success 'sessions' '
	use sessions_raw &&
	gives . "[.started, .received, .duration, .status, .errors, .quantity]" "[1798761010,1798761070,60250,1,0,1]" &&
	gives ".status = \"crashed\" | .duration = null | del(.distinct_id)" "[.status, .errors, .duration, .distinct_id]" \
		"[2,1,4294967295,\"00000000-0000-0000-0000-000000000000\"]" &&
	gives ".status = \"abnormal\" | .errors = 4 | .quantity = 9" "[.status, .errors, .quantity]" "[3,4,9]" &&
	skips ".release = null" &&
	skips ".received = 1" &&
	refuses ".status = \"fine\"" "must be ok, exited, crashed, abnormal or errored"
'

test_expect_success 'release-health metrics' '
	use metrics_raw &&
	gives . "[.metric_type, .distribution_values, .materialization_version]" "[\"distribution\",[1.5,250.125,3],4]" &&
	gives ".type = \"s\" | .value = [1, 2]" "[.metric_type, .set_values]" "[\"set\",[1,2]]" &&
	gives ".type = \"c\" | .value = 2.5" "[.metric_type, .count_value]" "[\"counter\",2.5]" &&
	gives ".metric_id = 7 | .tags = {\"9\": 1, \"10\": 2}" "[.\"tags.key\", .timeseries_id]" \
		"[[10,9],$(series 10 "#2" 9 "#1")]" &&
	gives ".timestamp = -1 | .retention_days = 22" "[.timestamp, .retention_days]" "[0,30]" &&
	refuses ".type = \"s\"" "\"value[]\" must be a whole number" &&
	refuses ".tags = {x: 1}" "cannot hold \"x\""
'

test_expect_success 'generic counters' '
	use generic_metrics_counters_raw &&
	gives . "[.count_value, .granularities, .\"tags.raw_value\", .\"tags.indexed_value\", .record_meta]" \
		"[4,[1,2,3],[\"production\",\"shop@2.0\"],[0,0],1]" &&
	long=$(printf "%070000d" 0 | tr 0 z) &&
	gives ".metric_id = 7 | .tags = {\"9223372036854776008\": (\"z\" * 70000)}" .timeseries_id \
		"$(series 9223372036854776008 "$long")" &&
	gives ".aggregation_option = \"ten_second\" | .retention_days = 400" \
		"[.granularities, .retention_days, .day_retention_days]" "[[1,2,3,0],400,90]" &&
	skips ".type = \"d\" | .value = {}" &&
	echo "{\"headers\": [\"metric_type\", \"s\"], \"payload\": \"not JSON\"}" |
	snuba-consume --storage generic_metrics_counters_raw --envelope --emit=rows >rows &&
	test_must_be_empty rows
'

test_expect_success 'a segment of a replay, as an object or as bytes' '
	use replays &&
	for form in . "tojson | explode"
	do
		gives ".payload |= ($form)" "[.replay_id[:4], .event_hash[:8], .title, .\"tags.key\", .user, .dist, .error_sample_rate]" \
			"[\"9191\",\"eccbc87e\",\"/cart/\",[\"plan\"],\"4\",\"\",-1]" || return
	done &&
	gives ".payload.user = {ip_address: \"2001:DB8::0:1\"}" "[.user, .ip_address_v6]" "[\"2001:db8::1\",\"2001:db8::1\"]" &&
	refuses ".payload = [123, 381]" "the bytes of one" &&
	refuses ".payload = [123, 34]" "no closing quote" &&
	refuses ".payload.type = \"other\"" "a kind of replay message"
'

test_expect_success 'what upstream draws at random follows from the message and its place' '
	try "del(.payload.segment_id)" &&
	jq -c "., ., .offset += 1" message.json |
	snuba-consume --storage replays --envelope --emit=rows >rows &&
	jq .event_hash rows | uniq >hashes &&
	test "$(wc -l <hashes)" = 2
'

test_expect_success 'clicks, taps, links and views of a replay' '
	use replays 2 &&
	gives . "[.replay_id[:4], .click_node_id, .click_class, .environment, .release]" \
		"[\"a9a9\",290,[\"button\"],\"production\",\"\"] [\"a9a9\",291,[\"button\"],\"production\",\"\"]" &&
	refuses "del(.payload.clicks[1].text)" "\"payload.clicks[].text\" is missing" &&
	skips ".payload.clicks = []" &&
	gives ".payload = {type: \"replay_tap\", taps: [{message: \"m\", view_class: \"c\", view_id: \"i\", event_hash: (\"a\" * 32), timestamp: 5}]}" \
		"[.tap_message, .timestamp]" "[\"m\",5]" &&
	gives ".payload = {type: \"event_link\", event_hash: (\"a\" * 32), error_id: (\"b\" * 32), timestamp: 5}" \
		".error_id[:4]" "\"bbbb\"" &&
	gives ".payload = {type: \"replay_viewed\", viewed_by_id: 255, timestamp: 5}" \
		"[.viewed_by_id, .event_hash[-4:]]" "[255,\"00ff\"]"
'

test_expect_success 'profiles, their chunks and their functions' '
	use profiles &&
	gives . "[.received, .duration_ns, .android_api_level, .offset]" "[1798761000,9430757093,null,9]" &&
	refuses "del(.device_model)" "\"device_model\" is missing" &&
	refuses ".project_id = \"4\"" "must be a whole number" &&
	use profile_chunks &&
	gives "del(.retention_days)" "[.end_timestamp, .retention_days]" "[1798761009999122,90]" &&
	use functions_raw &&
	gives . "[.name, .is_application, .durations[0], .project_id, .start_timestamp, .dist]" \
		"[\"checkout\",1,11991603,19,1798761000500000,\"\"] [\"total\",0,11991603,19,1798761000500000,\"\"]" &&
	refuses ".functions[1].in_app = null" "\"functions[].in_app\" must be true or false" &&
	skips ".functions = []" &&
	refuses ".functions = [.functions[range(400) % 2]] | .release = \"x\" * 300000" "more than 64 MiB of rows"
'

test_expect_success 'group attributes, and the costs of the LLM proxy' '
	use group_attributes &&
	gives ".group_deleted = true" "[.group_id, .group_first_seen, .assignee_user_id, .deleted, .message_timestamp]" \
		"[10023,1798759180,null,1,1798761500]" &&
	refuses "del(.assignee_user_id)" "is missing" &&
	use llm_proxy_cost_raw &&
	gives . "[.timestamp, .total_cost_usd, .cache_read_tokens]" "[1798759060,0.008182,0]" &&
	refuses ".is_regional = true" "must be a whole number"
'

test_expect_success 'the query log' '
	use querylog &&
	gives ".request.body = \"<<{ '\''b'\'' : 1.50 }>>\"" .request_body "\"{ \\\"b\\\" : 1.50 }\"" &&
	gives ".query_list[0].stats = {z: \"<<0.10>>\", consistent: null}" ".\"clickhouse_queries.stats\"[0] | gsub(\"\\\"\"; \"\")" \
		"\"{clickhouse_table:,final:false,query_id:,sample:null,z:0.1}\"" &&
	gives ".query_list += .query_list" "[.\"clickhouse_queries.duration_ms\", .\"clickhouse_queries.where_columns\"]" \
		"[[37,37],[[\"errors_local.project_id\"],[\"errors_local.project_id\"]]]"
'

test_expect_success 'changes captured from PostgreSQL' '
	use groupedmessages &&
	row="[.record_deleted, .id, .last_seen, .active_at, .offset]" &&
	gives . "$row" "[0,10002,1798761000,null,9]" &&
	gives ".oldkeys.keyvalues[0] = 8" "$row" "[1,8,null,null,9] [0,10002,1798761000,null,9]" &&
	gives ".kind = \"delete\"" "$row" "[1,10002,null,null,9]" &&
	gives ".columnvalues[2] = \"2026-12-31 18:50:00-05\"" .last_seen 1798761000 &&
	skips "{event: \"begin\"}" &&
	skips ".table = \"sentry_project\"" &&
	refuses ".columnvalues |= .[:3]" "no column \"status\"" &&
	snuba-consume --storage groupedmessages --emit=rows sample >rows &&
	test_must_be_empty rows &&
	use groupassignees &&
	gives ".kind = \"insert\"" "[.group_id, .date_added, .user_id, .team_id]" "[10002,1798761000,7,null]"
'

# The EAP sample with these bytes after it, which override its fields or add to them.
item() {
	{ samples eap_items | base64 -d && printf '%b' "$1"; } | base64 -w 0 |
		snuba-consume --storage eap_items --emit=rows >rows 2>err
}

test_expect_success 'EAP items' '
	item "" &&
	test_prints "[1,1,\"db\",0.05,20,90]" \
		jq -c "[.item_type, .item_id, .indexed_name, .sampling_factor, .sampling_weight, .downsampled_retention_days]" rows &&
	test_prints "[{\"cached\":true},-3,1798761600000,1798761061,{\"mixed\":[\"a\",\"b\"]},{\"mixed\":[1]}]" \
		jq -c "[.attributes_bool, .attributes_int[], .attributes_array_string, .attributes_array_int]" rows &&
	bucket=$(python3 -c "
h = 2166136261
for byte in b\"rows\": h = (h ^ byte) * 16777619 % 2**32
print(h % 40)") &&
	test_prints -3 jq ".attributes_float_$bucket.rows" rows
'

test_expect_success 'in an item the last of a field counts, and unknown ones are passed over' '
	item "\020\007\072\012\012\004rows\022\002\020\001\0233\002\010\001\0234\002" &&
	test_prints "[7,true,null]" jq -c "[.project_id, .attributes_bool.rows, .attributes_int.rows]" rows
'

test_expect_success 'a faulty item is rejected' '
	test_expect_code 1 item "\032\005ab" && test_has "cut short" err &&
	test_expect_code 1 item "\022\000" && test_has "wrong wire type" err &&
	test_expect_code 1 item "\0122\001\0377" && test_has "not valid UTF-8" err &&
	test_expect_code 1 item "\042\001x" && test_has "must have 16 bytes" err &&
	test_expect_code 1 item "\050\0201\002" && test_has "does not fit column \"item_type\"" err
'

test_done
