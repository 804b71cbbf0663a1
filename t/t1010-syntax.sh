#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness expands the tests, and reads the variables

test_description='the syntax of SnQL and MQL, by the cases in t/lang'
. "$(dirname "$0")/test-lib.sh"

# formats OPTION...: the case's query is printed as expected.
formats() {
	printf '%s%s\n' "$prefix" "$query" | snql-parse --format "$@" >formatted &&
		test_prints "$prefix$expected;" sh -c "sed 's/^ *//' formatted | paste -s -d ' '"
}

refuses() {
	printf '%s%s\n' "$prefix" "$query" | test_expect_code 1 snql-parse --format "$@" 2>err
}

for language in snql mql; do
	option=$(test $language = snql || echo --mql)
	while IFS= read -r line <&8; do
		expected=${line#? }
		case $line in
		'' | '#'*) continue ;;
		'= '*) check="formats $option && formats --strict $option" ;;
		'~ '*) check="formats $option && refuses --strict $option" ;;
		's '*) check="formats --strict $option" ;;
		'p '*) check="formats $option" ;;
		'! '*) check="refuses --strict $option && refuses $option && test_has \"\$expected\" err" ;;
		*)
			query=$line prefix='MATCH (e) SELECT '
			case $language:$line in mql:* | *:MATCH*) prefix= ;; esac
			continue
			;;
		esac
		test_expect_success "$language: $(printf %s "$query" | tr -d "#\\\\")" "$check"
	done 8<"$SNUBA_SOURCE/t/lang/$language.txt"
done

test -n "${SNUBA_TEST_UPSTREAM_PYTHON-}" && test_set_prereq UPSTREAM

test_expect_success UPSTREAM 'damaged queries get the same verdicts and trees as from upstream' '
	"$SNUBA_TEST_UPSTREAM_PYTHON" "$SNUBA_SOURCE/t/lang/compare-upstream.py" 8000
'

test_done
