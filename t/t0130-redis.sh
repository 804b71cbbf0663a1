#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154 # sharness expands the tests
test_description='reaching Redis: TLS, passwords and lost connections'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-consume.sh"
. "$SNUBA_SOURCE/t/lib-replace.sh"

start_redis() {
	start_server "$REDIS_PORT" redis-server --bind 127.0.0.1 --save '' --port 0 \
		--tls-port "$REDIS_PORT" --tls-cert-file cert.pem --tls-key-file key.pem \
		--tls-auth-clients no --requirepass hunter2 "$@"
}

# fails STATUS TEXT NAME=VALUE...: with these settings it fails so, and shows no password.
fails() {
	status=$1 text=$2 && shift 2
	test_expect_code "$status" env "$@" snuba-settings 2>err &&
		test_has "$text" err && test_lacks hunter err
}

test_expect_success 'the state is kept over TLS' '
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test \
		-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null &&
	export REDIS_HOST=127.0.0.1 REDIS_PORT=$(free_port) REDIS_PASSWORD=hunter2 REDIS_SSL=true \
		REDIS_CA_CERTS=cert.pem &&
	start_redis &&
	snuba-settings set api.cache_ms 7 &&
	test_prints 7 snuba-settings get api.cache_ms
'

test_expect_success 'commands and replies may span many records' '
	{ events 1 1 1 && events 2 2 3000 && events 3 3 3001; } | snuba-consume --storage errors &&
	replacement exclude_groups "group_ids: [range(2; 3001)]" | snuba-replace &&
	test_prints "1:1 3001:1" groups
'

test_expect_success 'the certificate and its name are verified, unless told not to' '
	fails 3 "cannot trust its certificate: self" REDIS_CA_CERTS= &&
	fails 3 "cannot trust its certificate: hostname mismatch" REDIS_HOST=localhost &&
	fails 3 "cannot load absent.pem" REDIS_CA_CERTS=absent.pem &&
	test_prints 7 env REDIS_CA_CERTS= REDIS_VERIFY=false snuba-settings get api.cache_ms
'

test_expect_success 'wrong settings are named' '
	fails 3 "refuses the password" REDIS_PASSWORD=hunter3 &&
	fails 3 REDIS_SSL REDIS_SSL=false &&
	fails 2 "not true or false" REDIS_SSL=perhaps &&
	fails 2 USE_REDIS_CLUSTER USE_REDIS_CLUSTER=1
'

test_expect_success 'a tool outlasts the loss of its connection' '
	mkfifo input &&
	{ snuba-replace <input & } && replacer=$! &&
	exec 8>input &&
	merge 1 4000 >&8 &&
	shows() { test "$(groups)" = "$1"; } &&
	test_eventually 60 shows "3001:1 4000:1" &&
	redis --tls --cacert cert.pem --no-auth-warning -a hunter2 client kill type normal >killed &&
	test "$(cat killed)" -gt 0 &&
	merge 4000 1 >&8 &&
	exec 8>&- &&
	wait $replacer &&
	test_prints "1:1 3001:1" groups
'

test_expect_success 'a server that repeats the password in its refusal is not quoted' '
	end_server $server_pid &&
	start_redis --rename-command AUTH "" &&
	fails 3 "refuses the password"
'

test_done
