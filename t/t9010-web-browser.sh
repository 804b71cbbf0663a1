#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and they read the variables

test_description='the web UI, in headless Chromium'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lib-web.sh"

if ! test_have_prereq BROWSER; then
	skip_all='skipped: no Chromium, ChromeDriver or Selenium'
	test_done
fi

test_expect_success 'set up' '
	seed_web && start_api
'

test_expect_success 'Explore, typed queries and logging in' '
	browse Explore Query Login
'

test_expect_success 'administration' '
	ch "DROP TABLE groupassignee_local" &&
	ch "ALTER TABLE odd_local DROP COLUMN ms" &&
	browse Admin
'

test_expect_success 'the server ends well' '
	stop_api
'

test_done
