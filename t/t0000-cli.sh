#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='what every tool shares: options, settings and output'
. "$(dirname "$0")/test-lib.sh"

tools=$(cd "$SNUBA_SOURCE/cmd" && for file in sn*.c; do echo "${file%.c}"; done)
query="MATCH (events) SELECT count()"

for tool in $tools; do
	test_expect_success "$tool has --help, --version and a manual that names each option" '
		$tool --help >help 2>err && test_must_be_empty err &&
		test_has "Usage: $tool" help && test_has "Example: " help &&
		$tool --version >version && test_has "$tool " version &&
		mandoc -T ascii -O width=1000 "$SNUBA_SOURCE/man/$tool.1" | sed "s/.$(printf "\b")//g" >manual &&
		for option in $(sed -nE "s/^  (-., |    )(--[a-z-]+).*/\2/p" help); do
			case $option in
			--help | --version) ;;
			*) grep -q -e "$option" manual || { echo "no $option" && return 1; } ;;
			esac
		done
	'
	test_expect_success "$tool refuses an unknown option" '
		test_expect_code 2 $tool --verison >out 2>err &&
		test_must_be_empty out && test_has "Did you mean \"--version\"?" err
	'
done

test_expect_success 'a wrong value says what would do' '
	test_expect_code 2 snql-plan -o sq 2>err &&
	test_has "must be plan, sql or explain, not \"sq\"" err &&
	test_expect_code 2 snql-plan -o 2>err && test_has "needs a value" err
'

test_expect_success 'the parsing tools load neither libcurl nor librdkafka' '
	ldd "$SNUBA_BUILD/snql-parse" "$SNUBA_BUILD/snql-plan" >libraries &&
	test_lacks libcurl libraries && test_lacks librdkafka libraries
'

until_of() {
	echo "$query" | snql-plan --project 1 --since 1h -o sql >planned &&
		grep -o "20[0-9-]*[ T][0-9:]*" planned | sort | head -n 1
}

test_expect_success 'the settings file reads as people save it' '
	for text in "SNUBA_NOW=1700003600" "\357\273\277# now\r\n\r\nexport SNUBA_NOW=\"1700003600\"\r\n" \
		"  snuba_now = 1700003600  # pinned\n" "SNUBA_NOW=1\nSNUBA_NOW=1700003600\n"; do
		printf "$text" >conf &&
		(export SNUBA_CONFIG=conf && until_of) >since && grep "2023-11-14.22:13:20" since ||
			return
	done
'

test_expect_success 'the environment wins over the file' '
	(export SNUBA_CONFIG=conf SNUBA_NOW=1600003600 && until_of) >since && test_has 2020-09-13 since
'

test_expect_success 'a bad line of the file is named, and never shown' '
	printf "A=1\nCLICKHOUSE_PASSWORD hunter2\n" >conf &&
	test_expect_code 2 env SNUBA_CONFIG=conf snql-parse </dev/null 2>err &&
	test_has "conf:2: expected KEY=value" err && test_lacks hunter2 err
'

test_expect_success 'a settings file that is named must exist' '
	test_expect_code 3 env SNUBA_CONFIG=absent snql-parse </dev/null 2>err &&
	test_has "cannot open absent" err
'

test_expect_success 'a full disk is an error' '
	echo "$query" | test_expect_code 3 snql-parse >/dev/full 2>err &&
	test_has "No space left on device" err
'

test_expect_success 'the built-in catalog also loads as a user'\''s own' '
	echo "$query" >query &&
	snql-plan --project 1 --since 2020-01-01 --until 2020-01-02 -o sql query >expect &&
	SNUBA_CATALOG=$SNUBA_SOURCE/etc/catalog \
		snql-plan --project 1 --since 2020-01-01 --until 2020-01-02 -o sql query >actual &&
	test_cmp expect actual
'

test_done
