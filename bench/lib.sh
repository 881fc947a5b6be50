# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the scripts of the benchmark.
set -euo pipefail
shopt -s nullglob inherit_errexit
export LC_ALL=C

bench=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
vm=$bench/../tests/vm
# shellcheck source=tests/vm/cache.sh
. "$vm/cache.sh"

timer=$root/build/brtally-time
# shellcheck disable=SC2034 # for the parts
brtally=$root/build/brtally
rounds=${ROUNDS:-3}
[[ $rounds =~ ^[1-9][0-9]*$ ]] || die "ROUNDS=$rounds is not a positive number"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: calculate AWK_EXPRESSION
calculate() {
	awk "BEGIN { printf \"%.12g\", ($1) }"
}

# Usage: branches_in EDGES_FILE
branches_in() {
	awk '{ sum += $3 } END { printf "%.0f", sum }' "$1"
}

# Usage: same_edges FILE FILE
same_edges() {
	cmp -s "$1" "$2" || die "the counts are NOT those of $2"
}

declare -A best

# Usage: keep_best NAME SECONDS
keep_best() {
	best[$1]=$(calculate "${best[$1]:-$2} < $2 ? ${best[$1]:-$2} : $2")
}

# Usage: time_pass NAME ARGUMENT_OF_TIMER...
time_pass() {
	local seconds

	seconds=$("$timer" "${@:2}")
	keep_best "$1" "$seconds"
}

# Usage: time_process NAME COMMAND...
# By the clock on the wall. The output is discarded.
time_process() {
	local start=$EPOCHREALTIME

	"${@:2}" >/dev/null 2>"$work/err" </dev/null || die "$2 failed: $(tail -n 1 "$work/err")"
	keep_best "$1" "$(calculate "$EPOCHREALTIME - $start")"
}

# Sets the array corpus to the trace folders of $CORPUS, if there is one.
find_corpus_traces() {
	local archive entry

	corpus=()
	[ -n "${CORPUS:-}" ] || return 0
	[ -d "$CORPUS/pt/qemu" ] || die "CORPUS=$CORPUS has no folder pt/qemu"
	need xz-utils
	for archive in "$(realpath "$CORPUS")"/pt-kernel/*.tar.xz; do
		entry=trace-$(digest "$archive")
		cached "$entry" tar -xf "$archive"
		corpus+=("$cache/$entry"/*)
	done
	corpus+=("$CORPUS/pt/qemu")
	[ ! -d "$CORPUS/etm" ] || corpus+=("$CORPUS/etm/bugfix-exact-match")
}

# Prints a trace folder of a whole kernel: the first of $TRACES, the corpus's, or a recorded one.
kernel_trace() {
	local folder

	find_corpus_traces
	for folder in "${corpus[@]}"; do
		[[ $folder != *-plain ]] || TRACES=${TRACES:-$folder}
	done
	read -r folder _ <<<"${TRACES:-}"
	[ -n "$folder" ] || folder=$("$bench/traces")/network
	echo "${folder%/}"
}

# Usage: run_guest SCRIPT [OPTION OF tests/vm/run]...
# Runs guest/SCRIPT on one CPU, beside workloads.sh and all that is in $work.
run_guest() {
	local modules module file files=()

	need xz-utils
	modules=$("$vm/kernel" 6.12)/modules
	for module in crc16 crc32c_generic mbcache jbd2 ext4 brd; do
		xz -dc "$(find "$modules/" -name "$module.ko.xz")" >"$work/$module.ko"
	done
	for file in "$work"/* "$bench/guest/workloads.sh"; do
		files+=(-f "$file")
	done
	"$vm/run" -c 1 -t 900 "${files[@]}" "${@:2}" "$bench/guest/$1"
}
