# shellcheck shell=sh
# Source this after lib-kafka.sh: self-hosted Sentry's processes, under upstream's command lines.

deploy=$SNUBA_SOURCE/etc/deploy

# each_service FUNCTION: call it with each service's name and the words of its command line.
# The service's health file is NAME.health, in the current directory.
each_service() {
	sed '/^#/d' "$SNUBA_SOURCE/t/deploy/self-hosted.txt" >.services || return
	while read -r test_service test_line <&8; do
		set -- "$1" "$test_service"
		for test_word in $test_line; do
			test "$test_word" != /tmp/health.txt || test_word=$PWD/$test_service.health
			set -- "$@" "$test_word"
		done
		"$@" || return
	done 8<.services
}

# unit_command NAME: the command line of a systemd unit, with free ports in place of its own.
unit_command() {
	sed -n '/^ExecStart=/ { s///; s/127.0.0.1:[0-9]*/127.0.0.1:0/; p; }' \
		"$deploy/systemd/snuba-$1.service"
}
