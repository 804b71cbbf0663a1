# shellcheck shell=sh
# Source this after lib-engine.sh, for an snuba-api on a free loopback port.

# shellcheck disable=SC2154 # the trap sets it
trap 'test_status=$?; kill_api; stop_engines; (exit $test_status); die' EXIT
cleanup kill_api

# start_api [NAME=VALUE...] [OPTION...]: stop the last one, and start another.
# Its address is then $api, its token $token, its process $api_pid, and its messages are in api.log.
start_api() {
	stop_api || return
	test_names=
	while case ${1-} in [A-Z]*=*) ;; *) false ;; esac do
		test_names="$test_names $1" && shift
	done
	: >api.log
	# shellcheck disable=SC2086 # no value holds a space
	env $test_names snuba-api --listen 127.0.0.1:0 "$@" >>api.log 2>&1 &
	api_pid=$!
	test_eventually 120 test_api_has_started && test_has "listening on" api.log || return
	api=http://127.0.0.1:$(sed -n 's/.*listening on .*://p' api.log)
	# shellcheck disable=SC2034 # the tests read it
	token=$(cat "$SNUBA_HOME/api-token" 2>/dev/null || true)
}

test_api_has_started() {
	grep -q "listening on" api.log || ! kill -0 "$api_pid"
}

# Stop it as an operator would.  This fails unless it ends well, so a sanitizer's report counts.
stop_api() {
	test -n "${api_pid-}" || return 0
	test_pid=$api_pid api_pid=
	kill "$test_pid" 2>/dev/null
	wait "$test_pid" || { cat api.log && false; }
}

kill_api() {
	test -z "${api_pid-}" || kill -9 "$api_pid"
	api_pid=
}

# http STATUS PATH [CURL OPTION...]: the reply has this status.  Its body is then in the file reply.
http() {
	test_wanted=$1 test_path=$2 && shift 2
	test_got=$(curl --silent --show-error --noproxy '*' --output reply --dump-header headers \
		--write-out '%{http_code}' "$@" "$api$test_path") || return
	test "$test_got" = "$test_wanted" && return
	echo "status $test_got in place of $test_wanted:"
	cat reply
	return 1
}

# body QUERY [JSON]: print a request's body, with the members of that object added.
body() {
	jq -nc --arg query "$1" --argjson more "${2:-null}" '{$query} + $more'
}

# ask STATUS QUERY [JSON]: post a query to /events/snql, with the token.
ask() {
	body "$2" "${3-}" >request &&
		http "$1" /events/snql --oauth2-bearer "$token" --data-binary @request
}

# replied FILTER: this jq filter is true of the reply.
replied() {
	jq -e "$1" reply >/dev/null && return
	echo "$1 does not hold of:"
	head -c 2000 reply
	return 1
}
