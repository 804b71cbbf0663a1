# shellcheck shell=sh
# Every test script sources this.  It loads sharness, puts the built tools on PATH, and moves to
# an empty directory with a home and settings of its own.  "sh t/t0000-cli.sh -v -i" shows each
# step and stops at the first failure.
#
#   SNUBA_BUILD                 the build to test; by default the newest under .build
#   SNUBA_SHARED                the recorded answers of upstream; by default ../shared
#   SNUBA_TEST_LONG             if set, the long tests run too (the prerequisite LONG)
#   SNUBA_TEST_UPSTREAM         upstream's "snuba" command, to compare with
#   SNUBA_TEST_UPSTREAM_PYTHON  a Python that can import upstream

: "${SNUBA_SOURCE:=$(cd "$(dirname "$0")/.." && pwd)}"
# shellcheck disable=SC2012 # these names hold no odd characters
: "${SNUBA_BUILD:=$(dirname "$(ls -t "$SNUBA_SOURCE"/.build/*/snql-parse | head -n 1)")}"
: "${SNUBA_SHARED:=$SNUBA_SOURCE/../shared}"
export SNUBA_SOURCE SNUBA_BUILD SNUBA_SHARED

# No setting of the user's may lead a test to their data.
for name in $(env | sed -nE 's/^((CLICKHOUSE|KAFKA|REDIS|SENTRY|SNUBA)_[A-Z0-9_]*)=.*/\1/p'); do
	case $name in
	SNUBA_SOURCE | SNUBA_BUILD | SNUBA_SHARED | SNUBA_DEPS | SNUBA_TEST_*) ;;
	*) unset "$name" ;;
	esac
done
unset DEFAULT_BROKERS XDG_DATA_HOME
export SNUBA_CONFIG=/dev/null

# A sanitizer's report must never pass for one of the tools' own exit codes.
export ASAN_OPTIONS="exitcode=99:${ASAN_OPTIONS-}"
export UBSAN_OPTIONS="exitcode=99:print_stacktrace=1:${UBSAN_OPTIONS-}"
export PYTHONDONTWRITEBYTECODE=1

export SHARNESS_BUILD_DIRECTORY="$SNUBA_BUILD" SHARNESS_TEST_DIRECTORY="$SNUBA_BUILD/t/trash"
# shellcheck source=/dev/null
. /usr/share/sharness/sharness.sh

export SNUBA_HOME="$PWD/home"

test -n "${SNUBA_TEST_LONG-}" && test_set_prereq LONG
test -d "$SNUBA_SHARED/conformance" && test_set_prereq SHARED

# Skip the whole script if upstream's recorded answers are absent.
test_need_shared() {
	test_have_prereq SHARED && return
	# shellcheck disable=SC2034 # sharness reads it
	skip_all="skipped: no recorded answers in $SNUBA_SHARED"
	test_done
}

# test_has TEXT FILE: the file holds this fixed text.
test_has() {
	grep -qF -e "$1" "$2" && return
	echo "\"$1\" is not in $2, which holds:"
	cat "$2"
	return 1
}

# test_lacks TEXT FILE: the file exists, and does not hold this fixed text.
test_lacks() {
	test -f "$2" && ! grep -F -e "$1" "$2"
}

# test_prints TEXT COMMAND...: the command succeeds, and prints just this text and a newline.
test_prints() {
	printf '%s\n' "$1" >.expected && shift && "$@" >.actual && test_cmp .expected .actual
}

# has_lines [-ge] COUNT FILE: the file has just this many lines, or with -ge at least as many.
has_lines() {
	test $# = 3 || set -- -eq "$@"
	test "$(grep -c '' "$3")" "$1" "$2"
}

# test_eventually SECONDS COMMAND...: try until the command succeeds, or the time is up.
test_eventually() {
	test_deadline=$(($(date +%s) + $1)) && shift
	until "$@"; do
		test "$(date +%s)" -lt "$test_deadline" || { echo "never held: $*" && return 1; }
		sleep 0.1
	done
}

# examples PAGE PREFIX: write each literal block of a manual page to the file PREFIX.N.
examples() {
	# shellcheck disable=SC2016 # this is awk
	awk -v prefix="$2" '
		/^\.Ed/ { file = "" }
		file { gsub(/\\e/, "\\"); print >file }
		/^\.Bd -literal -offset/ { file = prefix "." ++count }
	' "$SNUBA_SOURCE/man/$1"
}

# result TEXT...: print a benchmark's figure, with or without -v.
result() {
	echo "# $*" >&5
}
