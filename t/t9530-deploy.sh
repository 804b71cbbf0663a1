#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='the files of etc/deploy, and what "make install" places'
. "$(dirname "$0")/test-lib.sh"
. "$SNUBA_SOURCE/t/lib-engine.sh"
. "$SNUBA_SOURCE/t/lib-deploy.sh"

command -v systemd-analyze >/dev/null && test_set_prereq SYSTEMD

# entry WORD...: print the commands that the entry script would run.
entry() {
	PATH=$PWD/echoes:$PATH "$deploy/entrypoint" "$@"
}

# completes WORD...: print what bash offers for the last word.
completes() {
	bash -c '. "$0" && COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) &&
		_snuba "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" && echo "${COMPREPLY[*]}"' \
		"$deploy/completion.bash" "$@"
}

is_overridden() {
	case $* in
	*--health-check-file*) grep -qxF "  $1: *snuba-c-daemon" "$deploy/docker-compose.override.yml" ;;
	*) grep -qxF "  $1: *snuba-c" "$deploy/docker-compose.override.yml" ;;
	esac
}

test_expect_success 'the default command is the API, open to Sentry' '
	mkdir echoes &&
	printf "#!/bin/sh\necho \"\${0##*/} \$*\"\n" >echoes/snuba-api &&
	chmod +x echoes/snuba-api &&
	cp echoes/snuba-api echoes/snuba-migrate &&
	test_prints "snuba-api --no-auth --listen 0.0.0.0:1218" entry &&
	test_prints "snuba-api --no-auth --listen [::1]:9" entry "--bind=[::1]:9" --threads 8 &&
	test_prints "snuba-api --no-auth --listen h:9" entry api --processes=2 --debug --bind h:9
'

test_expect_success 'bootstrap does what its flags say' '
	test_prints "$(printf "snuba-migrate topics\nsnuba-migrate up")" entry bootstrap --force &&
	test_prints "snuba-migrate up" entry bootstrap --no-kafka --force &&
	test_prints "snuba-migrate topics --bootstrap-server a:1,b:2" \
		entry bootstrap --force --no-migrate --bootstrap-server a:1 --bootstrap-server=b:2 &&
	test_prints "snuba-migrate up" entry migrations migrate --force
'

test_expect_success 'bootstrap stops at a failure' '
	echo "exit 3" >>echoes/snuba-migrate &&
	test_expect_code 3 entry bootstrap --force >out &&
	test_lacks "migrate up" out
'

test_expect_success 'what we cannot do is refused, and other commands are run' '
	test_expect_code 2 entry bootstrap 2>err &&
	test_has "needs --force" err &&
	test_expect_code 2 entry rust-consumer --storage errors &&
	test_expect_code 2 entry api --bind &&
	test_expect_code 2 entry api --bnid x &&
	test_expect_code 2 entry subscriptions-executor --dataset events 2>err &&
	test_has subscriptions-scheduler-executor err &&
	test_prints "a  b" entry echo "a  b"
'

test_expect_success 'the override has each service, with a probe that fits it' '
	each_service is_overridden &&
	test_prints "$(wc -l <.services)" grep -c "^  snuba-" "$deploy/docker-compose.override.yml"
'

test_expect_success 'bash completes options, commands and values' '
	test_prints "--max-lag --max-disk" completes snuba-doctor --max &&
	test_prints "start stop status" completes snuba-engine st &&
	test_prints "rm run" completes snuba-subscribe r &&
	test_prints --once completes snuba-subscribe run --on &&
	test_prints "json jsonl" completes snuba-query -o j &&
	test_prints "" completes snuba-consume --storage errors ""
'

test_expect_success 'bash knows every setting and check' '
	test_prints "$(snuba-settings --json | jq -r "map(.name) | join(\" \")")" \
		completes snuba-settings set "" &&
	test_prints "$(snuba-doctor --json | jq -r ".checks | map(.name) | join(\" \")")" \
		completes snuba-doctor ""
'

test_expect_success 'the jobs of the crontab run, and print nothing when all is well' '
	sed -n "s/^[0-9].* \* snuba //p" "$deploy/crontab" | sed "s/doctor/& --skip disk/" >jobs &&
	test_prints 2 grep -c snuba- jobs &&
	sh -e jobs >out 2>&1 &&
	test_must_be_empty out
'

test_expect_success 'the example settings load' '
	SNUBA_CONFIG=$deploy/snuba.conf snuba-migrate topics --offline >out &&
	test_has snuba-commit-log out
'

test_expect_success 'the unit of the engine is ready when it answers, and logs no prompt' '
	snuba-engine stop &&
	{ $(unit_command engine) >out 2>err & } &&
	eval "timeout 120 $(sed -n "s/^ExecStartPost=//p" "$deploy/systemd/snuba-engine.service")" &&
	test_prints $! engine_pid &&
	kill $! && wait $! &&
	test_must_be_empty out
'

test_expect_success 'the image has each library that a tool loads' '
	for tool in "$SNUBA_SOURCE"/cmd/sn*.c; do
		readelf -d "$SNUBA_BUILD/$(basename "$tool" .c)" || return
	done | sed -n "s|.*(NEEDED).*\[\(.*\)\]|*/$(uname -m)-linux-gnu/\1|p" | sort -u >libraries &&
	test_has librdkafka libraries &&
	xargs dpkg -S <libraries >owners &&
	for package in $(cut -d: -f1 owners | grep -vE "^lib(c6|asan|ubsan)"); do
		grep -qw "$package" "$deploy/Containerfile" || { echo "no $package" && return 1; }
	done
'

test_expect_success SYSTEMD 'systemd accepts the units' '
	mkdir units &&
	for unit in "$deploy"/systemd/*.service; do
		sed "s|^ExecStart=|&$SNUBA_BUILD/|" "$unit" >"units/${unit##*/}" || return
	done &&
	systemd-analyze verify --man=no units/* >out 2>&1 &&
	test_lacks snuba- out
'

# The scratch directory has a space in its name, which automake does not support.
test_expect_success 'make install places them, and make uninstall takes them away' '
	stage=$(mktemp -d) &&
	test_when_finished "rm -r $stage" &&
	MAKEFLAGS= make -s -C "$SNUBA_BUILD" install-data-am DESTDIR="$stage" prefix=/p &&
	test -x "$stage/p/share/snuba/deploy/entrypoint" &&
	test -f "$stage/p/lib/systemd/system/snuba-api.service" &&
	test -f "$stage/p/share/bash-completion/completions/snuba-query" &&
	(cd "$SNUBA_SOURCE/etc" && find examples -type f ! -name two-shards | sort) >expected &&
	(cd "$stage/p/share/snuba" && find examples -type f | sort) >actual &&
	test_cmp expected actual &&
	mkdir "$stage/p/bin" &&
	MAKEFLAGS= make -s -C "$SNUBA_BUILD" uninstall-am DESTDIR="$stage" prefix=/p &&
	find "$stage" ! -type d >left &&
	test_must_be_empty left
'

test_done
