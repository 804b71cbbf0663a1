# shellcheck shell=sh
# Source this after test-lib.sh: what snuba-doctor finds.

# is_healthy [ARGUMENT...]: it finds nothing, however full this machine's disk is.
is_healthy() {
	snuba-doctor --quiet --max-disk 100 "$@" >report && test_must_be_empty report && return
	cat report
	return 1
}

# finds CHECK TEXT [ARGUMENT...]: it has one finding, of this check, which holds this text.
finds() {
	test_check=$1 test_text=$2 && shift 2
	test_expect_code 1 snuba-doctor --json "$@" >report &&
		jq -e --arg check "$test_check" --arg text "$test_text" '
			.healthy == false and (.findings | length == 1) and (.findings[0] |
			.check == $check and .command != "" and (tostring | contains($text)))' report &&
		return
	cat report
	return 1
}

# Run the command of that finding.
mend() {
	sh -c "$(jq -r '.findings[0].command' report)"
}
