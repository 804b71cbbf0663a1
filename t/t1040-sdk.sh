#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='queries built by snuba-sdk get the right answers from snuba-api'
. "$(dirname "$0")/test-lib.sh"

python=${SNUBA_DEPS:-/usr/local/lib/snuba}/python/bin/python3
if ! "$python" -c 'import snuba_sdk' 2>/dev/null; then
	skip_all='skipped: no snuba-sdk; run etc/install-deps --test'
	test_done
fi

. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lang/sessions.sh"

test_expect_success 'set up' '
	"$python" "$SNUBA_SOURCE/t/lang/sdk.py" events >events &&
	snuba-consume --storage errors events &&
	load_sessions &&
	start_api --no-auth
'

test_expect_success 'the queries of sdk.py' '
	"$python" "$SNUBA_SOURCE/t/lang/sdk.py" check "$api"
'

test_expect_success 'the server ends well' '
	stop_api
'

test_done
