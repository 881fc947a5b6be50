# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# record, save, report and verify. The host checks what is left in /out too.
. tests/guest/lib.sh

histograms='edges branches functions calls'
histories='history history_merged history_raw'
reads='dd if=/dev/zero of=/dev/null bs=1 count=300'
event=/sys/kernel/tracing/events/raw_syscalls/sys_enter/enable

# Usage: record NAME ARGUMENT...
record() {
	ptemu clear
	brtally record -o "$@" 2>"$tmp/err" || ! cat "$tmp/err"
}

# Usage: is_the_truth CAPTURE
is_the_truth() {
	ptemu edges >"$tmp/theirs"
	brtally decode --edges --exact "$1" >"$tmp/ours" 2>"$tmp/err" &&
		[ -s "$tmp/ours" ] && cmp "$tmp/ours" "$tmp/theirs"
}

# Usage: calls_in CAPTURE FUNCTION
calls_in() {
	brtally report "$1" functions >"$tmp/functions"
	calls_of "$2" "$tmp/functions"
}

# Usage: keep_views CAPTURE VIEW...
keep_views() {
	capture=$1
	shift
	for view; do
		cat "$bt/$view" >"$capture.$view" || return
	done
}

# Usage: same_views CAPTURE VIEW...
same_views() {
	capture=$1
	shift
	for view; do
		brtally report "$capture" "$view" >"$tmp/view" && [ "$(wc -l <"$tmp/view")" -gt 20 ] &&
			cmp -s "$tmp/view" "$capture.$view" && continue
		diff "$capture.$view" "$tmp/view" | head -n 20
		return 1
	done
}

cd /out || exit
# shellcheck disable=SC2086 # one word each
{
	check "record while a static key flips" record flipped -- \
		sh -c "$reads; echo 1 >$event; $reads; echo 0 >$event; $reads"
	check "its edges are the emulator's" is_the_truth flipped
	check "the text changed" [ "$(brtally report flipped stats | sed -n 's/^text_writes //p')" -gt 0 ]
	check "it follows children" [ "$(calls_in flipped read_zero)" = 900 ]
	check_verify flipped
	for view in $histograms; do
		brtally report flipped "$view" >"flipped.$view"
	done

	begin
	read_zeroes 100
	end
	keep_views saved $histograms working_set
	check "save" brtally save saved
	check "report prints what debugfs did" same_views saved $histograms working_set

	echo >$bt/clear
	insmod /work/bugs.ko
	echo 512 >$bt/buffer_size_kb
	echo flight >$bt/mode
	echo 1 >$bt/enable
	echo freeze >/sys/kernel/debug/bugs
	rmmod bugs
	end
	keep_views flight $histograms $histories
	check "save a flight recording" brtally save flight
	check "report prints what debugfs did" same_views flight $histograms $histories
}
