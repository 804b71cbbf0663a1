#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='the rows that upstream made of recorded messages'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
test_need_shared

# Where we differ on purpose, and the checker does not know it.  Upstream wraps a time or a type
# that does not fit, drops a time's zone, and ignores a second event that is glued to the first.
cat >allowed <<\EOF
eap_items-033
eap_items-034
eap_items-061
errors-250
groupedmessages-013
outcomes_raw-038
outcomes_raw-039
EOF

test_expect_success 'start the engine' 'use_engine_as_server'

for cases in "$SNUBA_SHARED"/ingest/cases/*.jsonl.gz; do
	storage=$(basename "$cases" .jsonl.gz)
	case $storage in
	errors | outcomes_raw | transactions) prerequisite= ;;
	*) prerequisite=LONG ;;
	esac
	test_expect_success "$prerequisite" "$storage" '
		"$SNUBA_SHARED/ingest/check.py" --at-least 0 "$cases" >report &&
		cat report &&
		sed -n "s/^FAIL \([^ ]*\) .*/\1/p" report >actual &&
		sed -n "/^$storage-/p" allowed >expected &&
		test_cmp expected actual
	'
done

test_done
