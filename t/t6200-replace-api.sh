#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests

test_description='replacements as the API sees them, and DELETE /STORAGE'

. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lib-replace.sh"

api_groups() {
	ask 200 "$(cat "$(query_file)")" && as_groups reply
}

# delete STATUS STORAGE COLUMNS
delete() {
	http "$1" "/$2" -X DELETE --oauth2-bearer "$token" \
		--data "{\"query\": {\"columns\": $3}, \"tenant_ids\": {\"organization_id\": 1}}"
}

issues() {
	ch "SELECT count() FROM search_issues_local_v2"
}

test_expect_success 'the API shows a replacement as soon as snuba-replace has ended' '
	mkdir -p home/engine.d &&
	echo "<clickhouse><query_log><table>query_log</table></query_log></clickhouse>" >home/engine.d/log.xml &&
	{ events 1 3 1 && events 4 5 2; } | snuba-consume --storage errors &&
	ch "SYSTEM STOP MERGES errors_local" &&
	start_api &&
	test_prints "1:3 2:2" api_groups &&
	merge 1 2 | snuba-replace &&
	test_prints "2:5" api_groups &&
	replacement tombstone_events "event_ids: [id(1)]" | snuba-replace &&
	test_prints "2:4" api_groups
'

test_expect_success 'one read of the flags serves all projects for a quarter of a second' '
	reads() {
		ch "SYSTEM FLUSH LOGS" && ch "SELECT count() FROM system.query_log
			WHERE type = 1 AND query LIKE \$\$SELECT key, field%\$\$"
	} &&
	for project in $(seq 100); do
		body "$(sed "s/project_id = 1/project_id = $project/" groups.snql)" >body.$project &&
		printf "url=$api/events/snql\noauth2-bearer=$token\ndata-binary=@body.$project\n" &&
		printf "fail\nnoproxy=*\noutput=/dev/null\n" && test $project = 100 || echo next
	done >requests &&
	before=$(reads) && began=$(date +%s%3N) &&
	curl --silent --fail-early --config requests &&
	allowed=$((($(date +%s%3N) - began) / 250 + 1)) &&
	echo "$(($(reads) - before)) reads, of $allowed allowed" &&
	test $(reads) -gt $before &&
	test $(($(reads) - before)) -le $allowed
'

test_expect_success 'DELETE has removed the rows by the time it answers' '
	ch "INSERT INTO search_issues_local_v2 (project_id, group_id, occurrence_id, client_timestamp,
		retention_days) SELECT number % 2, number % 5, generateUUIDv4(), now(), 90 FROM numbers(100)" &&
	delete 200 search_issues "{\"project_id\": [1], \"group_id\": [2, 3]}" &&
	replied ".data == {search_issues_local_v2: {data: [{rows_to_delete: 20}]}}" &&
	test_prints 80 issues &&
	delete 200 search_issues "{\"project_id\": [1], \"group_id\": [2, 3]}" &&
	replied ".data == {search_issues_local_v2: {}}" &&
	delete 200 search_issues "{\"project_id\": [1], \"group_id\": []}" &&
	test_prints 80 issues
'

test_expect_success 'snuba-trim takes them off the disk' '
	ch "SYSTEM START MERGES" &&
	snuba-trim >out &&
	grep "^merge  search_issues_local_v2 .*: 20 rows" out &&
	grep "^search_issues_local_v2  *80 " out
'

test_expect_success 'a wrong request deletes nothing' '
	for columns in "{}" "{\"group_id\": [1]}" "{\"project_id\": 1}" "{\"project_id\": [\"1) OR (1\"]}" \
		"{\"project_id\": [1], \"platform\": [\"\"]}" "{\"project_id\": [-1]}" "[]"
	do
		delete 400 search_issues "$columns" && replied ".error.type == \"invalid_query\"" || return
	done &&
	delete 400 errors "{\"project_id\": [1]}" &&
	test_prints 80 issues
'

test_expect_success 'every table of a storage is covered' '
	ch "INSERT INTO eap_items_1_local (project_id, item_id, trace_id, timestamp, retention_days,
		downsampled_retention_days) SELECT 1, number, toUUID(\$\$00000000-0000-0000-0000-00000000000a\$\$),
		now(), 30, 30 FROM numbers(2000)" &&
	delete 200 eap_items "{\"project_id\": [1], \"trace_id\": [\"$(printf %032x 10)\"]}" &&
	replied "[.data[].data[0].rows_to_delete] | length == 4 and .[0] == 2000 and .[1] > 0" &&
	test_prints 0 ch "SELECT count() FROM merge(\$\$^eap_items_1_(down.*_)?local\$\$)"
'

test_expect_success 'a delete that ClickHouse does not carry out is no success' '
	ch "ALTER TABLE search_issues_local_v2 MODIFY SETTING deduplicate_merge_projection_mode = \$\$drop\$\$" &&
	ch "ALTER TABLE search_issues_local_v2 ADD PROJECTION p (SELECT * ORDER BY group_id)" &&
	delete 500 search_issues "{\"project_id\": [1]}" &&
	ch "ALTER TABLE search_issues_local_v2 DROP PROJECTION p" &&
	test_prints 80 issues
'

test_expect_success 'a backlog of mutations, or too many rows, is refused' '
	ch "SYSTEM STOP MERGES search_issues_local_v2" &&
	for n in 1 2 3 4 5 6; do
		ch "ALTER TABLE search_issues_local_v2 DELETE WHERE project_id = 10$n" \
			"mutations_sync=0&alter_sync=0" || return
	done &&
	delete 503 search_issues "{\"project_id\": [1]}" &&
	replied ".error.type == \"too_many_ongoing_mutations\"" &&
	ch "KILL MUTATION WHERE database = currentDatabase()" &&
	mkdir home/catalog &&
	sed "s/2000000/29/" "$SNUBA_SOURCE/etc/catalog/storages/search_issues.yaml" >home/catalog/low.yaml &&
	start_api &&
	delete 400 search_issues "{\"project_id\": [1]}" &&
	test_has "too many rows to delete (30)" reply &&
	test_prints 80 issues &&
	stop_api
'

test_done
