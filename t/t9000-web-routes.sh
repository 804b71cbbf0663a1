#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and they read the variables

test_description='the files and routes of the web UI, and who may use them'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-api.sh"
. "$SNUBA_SOURCE/t/lib-web.sh"

# link_pass [NAME=VALUE...]
link_pass() {
	env "$@" snuba-api --link | sed 's/.*#login=//'
}

# query STATUS JSON
# shellcheck disable=SC2154 # a test sets it
query() {
	http "$1" /ui/query --oauth2-bearer "$session" --data-binary "$2"
}

test_expect_success 'set up' '
	seed_web && start_api --no-auth
'

test_expect_success 'the files are those of etc/web, under a strict policy' '
	http 200 / && test_cmp "$SNUBA_SOURCE/etc/web/index.html" reply &&
	test_has "Content-Security-Policy: default-src '"'none'"';" headers &&
	test_lacks unsafe headers &&
	for file in "$SNUBA_SOURCE"/etc/web/*; do
		http 200 "/web/${file##*/}" && test_cmp "$file" reply || return 1
	done &&
	http 200 /web/lib/chart.js && test_has text/javascript headers &&
	http 404 /web/app.css &&
	http 404 /web/../api-token --path-as-is
'

test_expect_success 'a link is traded for a session' '
	link=$(link_pass) &&
	test "$(web_link)" = "$api/#login=$link" &&
	test_prints "http://localhost:80/#login=$link" snuba-api --link -l 0.0.0.0:80 &&
	http 200 /ui/login -X POST --oauth2-bearer "$link" &&
	session=$(jq -r .pass reply) &&
	http 200 /ui/tables --oauth2-bearer "$session" &&
	replied ".own == [\"odd\"] and .schemaless == [\"requests\"] and
		any(.builtin[]; . == \"quarantine\")"
'

test_expect_success 'every route wants a session or the token, even under --no-auth' '
	sed -n "s|.*{ \"\([A-Z]*\)\", \"\(/ui/[^\"]*\)\".*|\1 \2|p" \
		"$SNUBA_SOURCE/lib/api/routes.c" | tr "*" x >routes &&
	test_has "POST /ui/migrations" routes &&
	while read -r method path; do
		http 401 "$path" -X "$method" &&
		http 403 "$path" -X "$method" --oauth2-bearer "$session" \
			-H "Origin: http://example.com" || return 1
	done <routes &&
	http 200 /ui/tables --oauth2-bearer "$token" &&
	http 403 / -H "Host: example.com"
'

test_expect_success 'a pass serves only its own purpose' '
	http 401 /ui/tables --oauth2-bearer "$link" &&
	http 401 /ui/login -X POST --oauth2-bearer "$session" &&
	body "MATCH (odd) SELECT id" >request &&
	http 401 /odd/snql --oauth2-bearer "$session" --data-binary @request
'

test_expect_success 'a pass that is old, altered or of another token is refused' '
	http 200 /ui/login -X POST --oauth2-bearer "$(link_pass SNUBA_NOW=$((SNUBA_NOW - 3599)))" &&
	http 401 /ui/login -X POST --oauth2-bearer "$(link_pass SNUBA_NOW=$((SNUBA_NOW - 3600)))" &&
	http 401 /ui/login -X POST --oauth2-bearer "$(link_pass SNUBA_API_TOKEN=another-long-token)" &&
	http 401 /ui/login -X POST --oauth2-bearer "1$link" &&
	http 401 /ui/login -X POST --oauth2-bearer "${link%.*}."
'

test_expect_success 'the link goes to a terminal, and not to a log' '
	test_has "snuba-api --link --listen ${api#http://}" api.log &&
	test_lacks "#login" api.log && test_lacks "${session#*.}" api.log &&
	/usr/bin/python3 - <<-\EOF
		import os, pty, subprocess
		terminal, output = pty.openpty()
		with subprocess.Popen(["snuba-api", "-l", "127.0.0.1:0"], stdout=output) as api:
		    os.close(output)
		    line = os.fdopen(terminal).readline()
		    api.terminate()
		assert line.startswith("http://127.0.0.1:") and "/#login=" in line, line
	EOF
'

test_expect_success 'a range is read as the tools read it' '
	http 200 /ui/range --oauth2-bearer "$session" -d "{\"since\": \"90m\"}" &&
	replied ". == {since: $((SNUBA_NOW - 5400)), until: $((SNUBA_NOW + 1))}" &&
	http 400 /ui/range --oauth2-bearer "$session" -d "{\"since\": \"1h\", \"until\": \"2h\"}" &&
	test_has "before the end" reply
'

test_expect_success 'one query, as JSON, as CSV and explained' '
	asked="\"query\": \"match (odd) select text order by at desc\", \"limit\": 2,
		\"since\": 0, \"until\": $SNUBA_NOW" &&
	query 200 "{$asked}" && replied ".data[1:] == [{text: \"=cmd()\"}]" &&
	query 200 "{$asked, \"output\": \"csv\"}" && test_has text/csv headers &&
	test "$(tail -n 1 reply)" = "'"'"'=cmd()" &&
	query 200 "{$asked, \"output\": \"explain\"}" && replied ".sql | contains(\"odd_local\")"
'

test_expect_success 'a faulty request is refused with its cause' '
	query 400 "{\"querry\": \"\"}" && test_has "unknown field" reply &&
	query 400 "{\"projects\": [\"shop\"]}" && test_has "is a number" reply &&
	query 400 "{\"output\": \"table\"}" && test_has "json, csv or explain" reply &&
	query 400 "{}" &&
	query 400 "{\"mql\": true, \"query\": \"sum(c:sessions/session@none)\"}" &&
	test_has "MQL needs" reply
'

test_expect_success 'without Chart.js the rest is still served' '
	start_api SNUBA_CHART_JS=absent && http 404 /web/lib/chart.js && http 200 / && stop_api
'

test_done
