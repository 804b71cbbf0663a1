#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='runtime settings, and the metrics of each daemon'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
trap 'test_status=$?; kill_api; stop_started; stop_engines; (exit $test_status); die' EXIT

# scrape NAME [CURL OPTION...]: put the metrics of a process that start() ran in the file "metrics".
scrape() {
	test_url=$(sed -n 's/.*metrics are at //p' "$1.err") && shift && test -n "$test_url" &&
		curl --silent --fail --noproxy '*' --output metrics "$@" "$test_url"
}

# shows NAME LINE
shows() {
	scrape "$1" && grep -qxF -e "$2" metrics
}

# Each line of this file is a comment or a sample, and each sample follows the type of its family.
is_well_formed() {
	awk '/^# HELP / { next }
	/^# TYPE [a-z_]+ (counter|gauge|histogram)$/ { family = $3; bad += seen[family]++; next }
	!/^[a-z_]+(\{[a-z]+="[^"]*"(,[a-z]+="[^"]*")*\})? [-+.e0-9]+$/ || index($0, family) != 1 { bad++ }
	END { exit bad || !NR }' "$1"
}

count_is() {
	ask 200 "MATCH (outcomes_raw) SELECT count() AS n WHERE org_id IN tuple(1, 2, 3, 4, 5, 6, 7)
		AND timestamp >= toDateTime('2020-01-01T00:00:00')
		AND timestamp < toDateTime('2100-01-01T00:00:00')" && replied ".data[0].n == $1"
}

test_expect_success 'a stored setting wins over the environment, and that over the default' '
	test_prints 1000 snuba-settings get api.cache_ms &&
	test_prints 7 env SNUBA_API_CACHE_MS=7 snuba-settings get api.cache_ms &&
	snuba-settings set api.cache_ms " 9" &&
	test_prints 9 env SNUBA_API_CACHE_MS=7 snuba-settings get api.cache_ms &&
	snuba-settings >out &&
	grep "^api.cache_ms  *9  *1000 " out &&
	snuba-settings --json >out &&
	test_prints "[[\"api.cache_ms\",9,1000]]" \
		jq -c "map(select(.stored) | [.name, .value, .default])" out &&
	snuba-settings unset api.cache_ms &&
	test_prints 1000 snuba-settings get api.cache_ms
'

test_expect_success 'a bad name or value is refused' '
	test_expect_code 1 snuba-settings set api.cach_ms 1 2>err &&
	test_has "Did you mean \"api.cache_ms\"" err &&
	test_expect_code 1 snuba-settings set api.max_queries 0 2>err &&
	test_has "from 1 to" err &&
	test_expect_code 1 snuba-settings set api.timeout_ms 5s &&
	test_expect_code 2 snuba-settings set api.timeout_ms &&
	test_prints 32 snuba-settings get api.max_queries
'

test_expect_success 'the manual gives every setting, with its default' '
	snuba-settings --json | jq -r ".[] | \".It Li \(.name) Pq \(.default)\"" >expected &&
	grep "^.It Li" "$SNUBA_SOURCE/man/snuba-settings.1" >actual &&
	test_cmp expected actual
'

test_expect_success 'the API takes a new cache time with no restart' '
	start_api SNUBA_API_CACHE_MS=3600000 --no-auth &&
	count_is 0 &&
	outcomes 1 3 | snuba-consume --storage outcomes_raw &&
	count_is 0 &&
	snuba-settings set api.cache_ms 0 &&
	test_eventually 60 count_is 3 >/dev/null
'

test_expect_success 'the metrics of the API want the token, even under --no-auth' '
	http 401 /metrics &&
	http 404 /no/such/route &&
	http 200 /metrics --oauth2-bearer "$token" &&
	is_well_formed reply &&
	test_has "snuba_api_requests_total{route=\"/metrics\",status=\"401\"} 1" reply &&
	test_has "snuba_api_requests_total{route=\"none\",status=\"404\"} 1" reply &&
	test_has "snuba_api_request_seconds_bucket{route=\"none\",le=\"+Inf\"} 1" reply &&
	test_has "snuba_api_queries{state=\"running\"} 0" reply &&
	grep "^snuba_api_cache_answers_total{origin=\"cached\"} [1-9]" reply &&
	grep "^process_resident_memory_bytes [1-9]" reply &&
	cp reply all-metrics &&
	stop_api
'

test_expect_success 'the consumer counts its messages' '
	{ outcomes 4 8 && echo "{"; } >input &&
	start consume snuba-consume --storage outcomes_raw --follow input \
		--max-batch-time-ms 10 --metrics-listen 127.0.0.1:0 &&
	test_eventually 60 shows consume \
		"snuba_consume_messages_total{storage=\"outcomes_raw\",fate=\"quarantined\"} 1" &&
	test_eventually 60 shows consume "snuba_consume_rows_total{storage=\"outcomes_raw\"} 5" &&
	is_well_formed metrics &&
	cat metrics >>all-metrics
'

test_expect_success 'its port keeps web pages out, and cannot be taken twice' '
	test_expect_code 22 scrape consume --header "Origin: http://example.org" &&
	test_expect_code 22 scrape consume --header "Host: example.org" &&
	test_expect_code 22 scrape consume --data x &&
	address=$(sed -n "s|.*http://\(.*\)/metrics|\1|p" consume.err) &&
	test_expect_code 3 snuba-replace --metrics-listen "$address" /dev/null 2>err &&
	test_has "cannot listen on $address" err &&
	finish consume TERM
'

test_expect_success 'the consumer holds a batch for as long as the setting says' '
	: >slow &&
	start slow env SNUBA_CONSUME_MIN_BATCH_MS=60000 snuba-consume --storage outcomes_raw \
		--follow slow --max-batch-time-ms 10 --metrics-listen 127.0.0.1:0 &&
	outcomes 9 9 >>slow &&
	test_eventually 60 scrape slow &&
	sleep 1 &&
	! shows slow "snuba_consume_rows_total{storage=\"outcomes_raw\"} 1" &&
	snuba-settings set consume.min_batch_ms 0 &&
	test_eventually 45 shows slow "snuba_consume_rows_total{storage=\"outcomes_raw\"} 1" &&
	finish slow TERM
'

test_expect_success 'the replacer counts its messages' '
	mkfifo pipe &&
	start replace snuba-replace --metrics-listen 127.0.0.1:0 pipe &&
	{
		delete_group 1 &&
		test_eventually 60 shows replace "snuba_replace_pass_seconds_count 1" >&2
	} >pipe &&
	test_has "snuba_replace_messages_total{fate=\"accepted\"} 1" metrics &&
	cat metrics >>all-metrics &&
	finish replace
'

test_expect_success 'the scheduler counts its runs' '
	snuba-subscribe add --project 1 --window 1m --every 1m "MATCH (events) SELECT count() AS n" &&
	now=$(date +%s) &&
	SNUBA_NOW=$((now + 300)) snuba-subscribe run --once &&
	start run env SNUBA_NOW=$((now + 360)) snuba-subscribe run --metrics-listen 127.0.0.1:0 &&
	test_eventually 60 shows run "snuba_subscribe_runs_total{entity=\"events\",result=\"done\"} 1" &&
	cat metrics >>all-metrics &&
	finish run TERM
'

test_expect_success 'the manual names each metric' '
	sed -n "s/^# TYPE \([a-z_]*\) .*/\1/p" all-metrics | sort -u >names &&
	test "$(wc -l <names)" -gt 12 &&
	grep -oFf names "$SNUBA_SOURCE/man/snuba-metrics.7" | sort -u >documented &&
	test_cmp names documented
'

test_done
