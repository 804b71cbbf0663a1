# shellcheck shell=bash
# Bash completion for Snuba's tools.  Options and commands are read from each tool's --help.

_snuba_words() {
	local tool=$1 word=$2 previous=$3 command=()

	[[ $tool != *snuba-subscribe || $COMP_CWORD -lt 2 ]] || command=("${COMP_WORDS[1]}")
	case ${tool##*/},$previous,$word in
	*,-*,-* | *,[!-]*,-*)
		"$tool" "${command[@]}" --help | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p'
		;;
	snuba-query,-o,* | snuba-query,--output,*) echo table csv tsv json jsonl chart ;;
	snql-plan,-o,* | snql-plan,--output,*) echo plan sql explain ;;
	*,--auto-offset-reset,*) echo earliest latest error ;;
	snuba-consume,--emit,*) echo batches rows outcomes ;;
	snuba-doctor,*)
		echo clickhouse schema parts disk topics offsets redis quarantine subscriptions
		;;
	snuba-settings,get,* | snuba-settings,set,* | snuba-settings,unset,*)
		echo api.{max_queries,max_referrer_queries,max_project_queries} \
			api.{queue_length,queue_ms,timeout_ms,cache_ms} consume.min_batch_ms
		;;
	snuba-settings,*) [[ $COMP_CWORD -gt 1 ]] || echo list get set unset ;;
	snuba-engine,* | snuba-migrate,* | snuba-subscribe,*)
		[[ ${#command[@]} -gt 0 ]] || "$tool" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p'
		;;
	esac
}

_snuba() {
	mapfile -t COMPREPLY < <(compgen -W "$(_snuba_words "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _snuba snql-{parse,plan} \
	snuba-{api,consume,doctor,engine,insert,migrate,query,replace,settings,subscribe,trim}
