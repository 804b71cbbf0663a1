# shellcheck shell=sh
# Source this after lib-consume.sh, whose events are in project 1.

# replacement TYPE FIELDS: the fields are jq, in which id(N) is an event's id and tomorrow a time.
replacement() {
	jq -nc "def id(n): n | tostring | \"0\" * (32 - length) + .;
		def tomorrow: now + 86400 | strftime(\"%Y-%m-%dT%H:%M:%S.000000Z\");
		[2, \"$1\", {project_id: 1} + {$2}]"
}

# merge FROM TO
merge() {
	replacement end_merge "previous_group_ids: [$1], new_group_id: $2, datetime: tomorrow"
}

# Print the name of a file whose query counts the events of each group.
query_file() {
	echo "MATCH (events) SELECT count() AS n BY group_id WHERE project_id = 1
		AND timestamp >= toDateTime('2000-01-01T00:00:00')
		AND timestamp < toDateTime('2100-01-01T00:00:00') ORDER BY group_id ASC" >groups.snql &&
		echo groups.snql
}

# groups [OPTION...]: print its answer, as "GROUP:COUNT GROUP:COUNT".
groups() {
	snuba-query -o json -f "$(query_file)" "$@" >groups.json && as_groups groups.json
}

as_groups() {
	jq -r '[.data[] | "\(.group_id):\(.n)"] | join(" ")' "$1"
}
