# shellcheck shell=sh
# Source this after lib-engine.sh, for the tests of subscriptions.

# A dataset of the user's own.  Its argument is more keys for the stream, as "key: value, ...".
declare_requests() {
	mkdir -p "$SNUBA_HOME/catalog" && cat >"$SNUBA_HOME/catalog/requests.yaml" <<-EOF
		kind: writable_storage
		name: requests
		storage: {key: requests, set_key: requests}
		required_time_column: time
		schema: {local_table_name: requests, dist_table_name: requests_dist, order_by: [time],
		  columns: [{name: time, type: DateTime}, {name: host, type: String}, {name: ms, type: UInt32}]}
		stream_loader: {fields: {time: time, host: host, ms: ms}, ${1-}}
	EOF
}

# requests TIME HOST COUNT: messages for it, whose ms count up from 1.
requests() {
	seq "$3" | sed "s/.*/{\"time\":$1,\"host\":\"$2\",\"ms\":&}/"
}

# errors PROJECT FIRST LAST STEP: one error at each of these times, and received then.
errors() {
	jq -nc --argjson p "$1" "range($2; $3 + 1; $4)"' |
		("0" * 32 + "\($p)\(.)")[-32:] as $id |
		[2, "insert", {event_id: $id, project_id: $p, group_id: (. % 7 + 1), primary_hash: $id,
			datetime: strftime("%FT%T.000000Z"), platform: ["c", "go", "python"][. % 3],
			message: "oops", retention_days: 90, data: {received: .}}, {}]'
}

# commit_record KEY OFFSET TIME: an envelope that holds a record of a commit log.
commit_record() {
	printf '{"key":"%s","payload":{"offset":%d,"orig_message_ts":%s,"received_p99":%s}}\n' \
		"$1" "$2" "$3" "${4-null}"
}

# A jq definition: when a result's window ends, in Unix seconds.
jq_end='def ends: .payload.timestamp + "Z" | fromdate;'

# results FILTER [JQ_ARGUMENT...]: run this over the list of all the results that are read.
results() {
	test_filter=$1 && shift
	jq -sc "$jq_end $test_filter" "$@"
}

# is_unbroken STEP FILE: no subscription lacks a period between its first and its last, and the
# repeats of a period are the same.
is_unbroken() {
	results 'unique_by(tojson) | group_by(.payload.subscription_id)[] | map(ends) | sort |
		select(. != [range(.[0]; .[-1] + 1; '"$1"')])' "$2" >.broken &&
		test_must_be_empty .broken
}
