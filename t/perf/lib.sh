# shellcheck shell=sh
# For the benchmarks: what a process has used, together with its children.

# proc PID FILE: that file of each, from /proc.
proc() {
	for proc_pid in "$1" $(pgrep -P "$1"); do
		cat "/proc/$proc_pid/$2"
	done
}

# cpu_ms PID
cpu_ms() {
	proc "$1" stat | awk -v hz="$(getconf CLK_TCK)" '{ n += $14 + $15 } END { print n * 1000 / hz }'
}

# kilobytes PID FIELD, such as VmRSS.
kilobytes() {
	proc "$1" status | awk -v field="$2:" '$1 == field { n += $2 } END { print int(n * 1.024) }'
}
