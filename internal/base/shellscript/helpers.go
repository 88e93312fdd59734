package shellscript

import "strings"

// StopNotice begins the line that a text of several lines prints when it stops early.
const StopNotice = "[landrail stopped at line "

// helpers are the shell functions that a rewritten text calls. They are POSIX,
// and each reads the status of the command before it from $?.
var helpers = []struct{ name, text string }{
	// Ends the shell after a failure. The argument is a line to report, if any.
	{"_landrail_stop", `_landrail_stop() { set -- "$?" "${1-}"; [ "$1" = 0 ] && return;
		[ -z "$2" ] || [ "$1" = 141 ] || echo "` + StopNotice + `$2, which failed with status $1]" >&2; exit "$1"; };`},
	// note keeps the highest status in the named variable, and worst returns and clears it.
	{"_landrail_note", `_landrail_note() { eval "[ $? -le \${$1:-0} ] || $1=$?"; };
		_landrail_worst() { _landrail_note "$1"; eval "set -- $1 \${$1:-0}"; unset "$1"; return "$2"; };`},
	// A subshell's status has to be reported even under the user's `set -e`, which must still hold inside it.
	{"_landrail_pause", `_landrail_pause() { set -- "$?"; _landrail_flags=$-; set +e; return "$1"; };
		_landrail_resume() { set -- "$?"; _landrail_jobs=; case $_landrail_flags in *e*) set -e;; esac; return "$1"; };`},
	// Each stage of a pipeline reports a line, and the highest status counts. 141 is death by SIGPIPE.
	{"_landrail_stage", `_landrail_stage() { set -- "$?" "$1"; [ "$1$2" != 141producer ] || set -- 0; echo "$1"; };
		_landrail_pipeline() { _landrail_left=$1 _landrail_max=0; while IFS= read -r _landrail_status; do
		_landrail_left=$((_landrail_left - 1)); [ "$_landrail_status" -le "$_landrail_max" ] || _landrail_max=$_landrail_status; done;
		[ "$_landrail_left" = 0 ] || return 1; return "$_landrail_max"; };`},
	// A shell drops the status of a substitution among arguments, so one above the argument is sent as a signal.
	// bash 5.2 loses a trap that falls due between two substitutions, so there the signal itself ends the shell.
	{"_landrail_substituted", `[ -n "${BASH_VERSION-}" ] || { trap 'exit 1' USR1; trap 'exit 127' USR2; };
		_landrail_substituted() { set -- "$?" "$1";
		case $1 in 126|127) kill -s USR2 "$$";; *) [ "$1" -le "$2" ] || kill -s USR1 "$$";; esac; return "$1"; };`},
	// A bare `wait` always returns 0, so each job is waited for by its id. The first
	// argument says whether the text uses `kill`; a job that it ended has not failed.
	{"_landrail_job", `_landrail_jobs=; _landrail_job() { _landrail_jobs="$_landrail_jobs $! "; };
		_landrail_wait() { _landrail_kills=$1 _landrail_max=0; shift; [ $# != 0 ] || eval "set -- $_landrail_jobs";
		for _landrail_id do _landrail_status=0; wait "$_landrail_id" || _landrail_status=$?;
		case $_landrail_jobs in *" $_landrail_id "*)
		_landrail_jobs="${_landrail_jobs%% $_landrail_id *}${_landrail_jobs#* $_landrail_id }";; esac;
		case $_landrail_kills$_landrail_status in true129|true130|true137|true143) _landrail_status=0;; esac;
		[ "$_landrail_status" -le "$_landrail_max" ] || _landrail_max=$_landrail_status; done; return "$_landrail_max"; };`},
}

// withHelpers puts the functions that text calls on its first line, so that the shell's messages keep their line numbers.
func withHelpers(text string) string {
	var prelude strings.Builder
	for _, helper := range helpers {
		if strings.Contains(text, helper.name) {
			prelude.WriteString(strings.ReplaceAll(helper.text, "\n\t\t", " ") + " ")
		}
	}
	return prelude.String() + text
}
