# shellcheck shell=sh
# Data for the tests of the web UI.  Source this after lib-api.sh.

# Half past an hour, so that ranges and buckets do not line up by luck.
SNUBA_NOW=$(($(date +%s) / 3600 * 3600 - 1800))
export SNUBA_NOW

# A day of example events, which are also in the file events; and the entity "odd" and the table
# "requests", whose rows are what a page could get wrong.
seed_web() {
	mkdir -p "$SNUBA_HOME/catalog" && cat >"$SNUBA_HOME/catalog/odd.yaml" <<-EOF &&
		kind: readable_storage
		name: odd
		required_time_column: at
		schema:
		  columns:
		    - {name: at, type: DateTime}
		    - {name: id, type: UInt64}
		    - {name: text, type: Nullable(String)}
		    - {name: ms, type: Float64}
		    - {name: labels, type: Array(String)}
		    - {name: order, type: UInt8}
		  local_table_name: odd_local
	EOF
		"$SNUBA_SOURCE/etc/examples/events" >events &&
		snuba-consume --storage errors events &&
		snuba-consume --table requests <<-EOF &&
			{"time": $((SNUBA_NOW - 10)), "path": "/a", "status": 200, "ms": 5, "by": true}
			{"time": $((SNUBA_NOW - 20)), "path": "/a", "status": "500", "ms": "20", "tags": ["y"]}
			{"time": $((SNUBA_NOW - 30)), "path": "/b", "status": 500, "ms": 40, "tags": ["x", "y"]}
			{"time": $((SNUBA_NOW - 40)), "path": "/a", "user \`agent\`": "007", "geo": {"city": "Oslo"}}
		EOF
		use_engine_as_server && ch - <<-EOF
			INSERT INTO odd_local VALUES
			($SNUBA_NOW - 60, 9007199254740993, '<img src=x><script>alert(1)</script>', 1, ['a'], 1),
			($SNUBA_NOW - 120, 9007199254740992, '=cmd()', 2, ['a', 'b'], 1),
			($SNUBA_NOW - 180, 3, 'it''s 100% "\\\\" \$HOME \`id\`\\x1b[2J', 2, ['1'], 2),
			($SNUBA_NOW - 240, 4, NULL, nan, [], 2),
			($SNUBA_NOW - 300, 5, '', 40, [], 2),
			($SNUBA_NOW - 3700, 6, '=cmd()', 3, [], 1)
		EOF
}

# Print a link that logs in to the API.
web_link() {
	# shellcheck disable=SC2154 # start_api sets it
	snuba-api --link --listen "${api#http://}"
}

# Debian's Python has Debian's Selenium, which another on PATH may lack.
command -v chromium chromedriver >/dev/null && /usr/bin/python3 -c 'import selenium' 2>/dev/null &&
	test_set_prereq BROWSER

# browse CASE...: run classes of t/web/cases.py in one browser.
browse() {
	WEB_LINK=$(web_link) /usr/bin/python3 "$SNUBA_SOURCE/t/web/cases.py" -v "$@"
}
