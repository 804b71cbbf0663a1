# shellcheck shell=sh
# Source this after test-lib.sh: what snuba-doctor finds.

# is_healthy [ARGUMENT...]: it finds nothing, however full this machine's disk is.
is_healthy() {
	snuba-doctor --quiet --max-disk 100 "$@" >report && test_must_be_empty report && return
	cat report
	return 1
}

# has_found CHECK TEXT: the file "report" has one finding, of this check, which holds this text.
has_found() {
	jq -e --arg check "$1" --arg text "$2" '
		.healthy == false and (.findings | length == 1) and (.findings[0] |
		.check == $check and .command != "" and (tostring | contains($text)))' report &&
		return
	cat report
	return 1
}

# finds CHECK TEXT [ARGUMENT...]: the same, for a run with these arguments.
finds() {
	test_check=$1 test_text=$2 && shift 2
	test_expect_code 1 snuba-doctor --json "$@" >report && has_found "$test_check" "$test_text"
}

# mend [WORD...]: run the command of that finding, with these after it.  redis-cli finds our Redis.
# shellcheck disable=SC2120
mend() {
	sh -c "$(jq -r '.findings[0].command' report |
		sed "s/^redis-cli/& -p ${REDIS_PORT-}/") $*"
}
