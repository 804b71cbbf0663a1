# shellcheck shell=sh
# Source this after lib-engine.sh, for a few metrics under the ids of mql(7)'s mappings file.

now=$(date +%s)

# metric TYPE ID VALUE SECONDS-AGO TAGS [USE-CASE]: print a message of organization 1, project 1.
metric() {
	printf '{"use_case_id":"%s","org_id":1,"project_id":1,"retention_days":90,' "${6:-sessions}"
	printf '"mapping_meta":{},"type":"%s","metric_id":%s,"value":%s,' "$1" "$2" "$3"
	printf '"timestamp":%s,"sentry_received_timestamp":%s,"tags":{%s}}\n' $((now - $4)) "$now" "$5"
}

# Release 1.0 has 70 healthy and 10 crashed sessions, and 1.1 has 15 healthy ones.
# Five more have a release that the mappings lack.
load_sessions() {
	{
		metric c 9223372036854775809 40 0 '"10":11,"20":21'
		metric c 9223372036854775809 30 7200 '"10":11,"20":21'
		metric c 9223372036854775809 10 0 '"10":12,"20":21'
		metric c 9223372036854775809 15 0 '"10":11,"20":22'
		metric c 9223372036854775809 5 0 '"10":11,"20":99'
		metric d 9223372036854775812 '[1,2,9]' 0 '"20":21'
	} | snuba-consume --storage metrics_raw
}
