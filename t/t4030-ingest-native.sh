#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='ClickHouse stores the same rows from a batch as from JSON lines'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-ingest.sh"

# The engine's own clock decides what a TTL removes, so move the samples to today.
today() {
	sed "s/2026-12-31/$(date -u -d yesterday +%F)/g; s/17987610/$(($(date +%s) / 100 - 1))/g"
}

# stored_alike STORAGE TABLE: compare a batch's rows with the same ones, sent as JSON to a copy.
stored_alike() {
	samples "$1" | grep -v end_merge | today | envelopes "$1" >one &&
		jq -c "range(30) as \$n | .offset += \$n" one >many &&
		snuba-consume --storage "$1" --envelope --emit batches many >packed &&
		snuba-consume --storage "$1" --envelope --emit=rows many >rows &&
		snuba-insert packed &&
		ch "CREATE TABLE copy_$1 AS $2" &&
		{ echo "INSERT INTO copy_$1 FORMAT JSONEachRow" && cat rows; } | ch - &&
		ch "SELECT * FROM $2 FORMAT TSV" | sort >actual &&
		ch "SELECT * FROM copy_$1 FORMAT TSV" | sort >expected &&
		test -s actual &&
		test_cmp expected actual
}

while read -r storage table; do
	test_expect_success "$storage" "(unset SNUBA_NOW && stored_alike $storage ${table:-${storage}_local})"
done <<\EOF
errors
transactions
outcomes_raw
sessions_raw
search_issues search_issues_local_v2
metrics_raw metrics_raw_v2_local
generic_metrics_counters_raw generic_metric_counters_raw_local
replays
profiles
profile_chunks
functions_raw
group_attributes
llm_proxy_cost_raw
querylog
groupedmessages groupedmessage_local
groupassignees groupassignee_local
every_type
EOF

test_expect_success 'EAP items' '
	{ samples eap_items | base64 -d && printf "\240\006\302\034"; } | base64 -w 0 >decade &&
	snuba-consume --storage eap_items decade &&
	test_prints "1e1e1e1e-1e1e-1e1e-1e1e-1e1e1e1e1e1e	1	-3	true	2	3650" \
		ch "SELECT trace_id, item_id, attributes_int['\''rows'\''], attributes_bool['\''cached'\''],
			length(attributes_array_string['\''mixed'\'']), retention_days FROM eap_items_1_local"
'

test_expect_success 'a field that is absent gets its column'\''s DEFAULT, or the type'\''s zero' '
	ch "TRUNCATE TABLE every_type_local" &&
	printf "{\"at\": 5, %s}\n" "\"small\": 4" "\"shop\": \"\", \"doubled\": 0" |
	snuba-consume --storage every_type &&
	cat >expected <<-\EOF &&
	"web",8,12,"green",0,"{}",\N
	"",0,0,"green",0,"{}",\N
	EOF
	ch "SELECT shop, doubled, tripled, colour, price, extra, text FROM every_type_local ORDER BY line FORMAT CSV" >actual &&
	test_cmp expected actual
'

test_expect_success 'sessions reach their hourly rollup' '
	test_prints 1 ch "SELECT count() > 0 FROM sessions_hourly_local"
'

test_expect_success 'the example dataset, as snuba-catalog(5) walks through it' '
	example=$SNUBA_SOURCE/etc/examples/orders &&
	mkdir -p "$SNUBA_HOME/catalog" &&
	cp "$example/orders.yaml" "$SNUBA_HOME/catalog" &&
	snuba-consume --storage orders "$example/orders.jsonl" &&
	snuba-query -o csv "MATCH (orders_daily) SELECT sum(orders) AS n, sum(revenue) AS cents BY day, country ORDER BY day, country" >actual &&
	cat >expected <<-\EOF &&
	day,country,n,cents
	2026-11-02,BR,1,9900
	2026-11-02,DE,2,5700
	2026-11-03,DE,1,2400
	EOF
	test_cmp expected actual &&
	test_prints "web	[2,1]" ch "SELECT shop, items.quantity FROM orders_local WHERE order_id = 1001"
'

test_done
