# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Sourced by each guest script.
. tests/lib.sh

bt=/sys/kernel/debug/brtally

# Starts tracing with our counts and the emulator's both at zero.
begin() {
	echo >$bt/clear
	ptemu clear
	echo 1 >$bt/enable
}

end() {
	echo 0 >$bt/enable
}

# Usage: between LEAST VALUE MOST
between() {
	[ "$1" -le "$2" ] && [ "$2" -le "$3" ]
}

# Usage: read_zeroes COUNT
read_zeroes() {
	dd if=/dev/zero of=/dev/null bs=1 count="$1" 2>/dev/null
}

# Usage: ours KEY, or theirs KEY for the emulator's counters
ours() {
	sed -n "s/^$1 //p" $bt/stats
}

theirs() {
	ptemu stats | sed -n "s/^$1 //p"
}

# Usage: tracing_seen_from CPU
# While this runs there, that CPU is in no slice, and has taken the NMIs that were sent to it.
tracing_seen_from() {
	taskset $((1 << $1)) ptemu stats | sed -n 's/^tracing //p'
}

# Usage: calls_of NAME [FILE]
calls_of() {
	grep -F " $1" "${2-$bt/functions}" | sed -n "s/^\([0-9]*\) [0-9]* $1\( \[.*\]\)\?\$/\1/p"
}

# Usage: verdict_is PATTERN
verdict_is() {
	verdict=$(head -n 1 $bt/edges)
	echo "$verdict" | grep -qE "^# exact: $1" && return
	echo "$verdict"
	grep '^# latest' $bt/stats
	return 1
}

fetch_edges() {
	sed '/^#/d' $bt/edges >"$tmp/ours"
	ptemu edges >"$tmp/theirs"
	[ -s "$tmp/ours" ]
}

edges_match() {
	fetch_edges || return
	cmp -s "$tmp/ours" "$tmp/theirs" && return
	diff -U0 "$tmp/theirs" "$tmp/ours" | head -n 20
	return 1
}

edges_are_lower_bounds() {
	fetch_edges && awk '
		NR == FNR { truth[$1 " " $2] = $3; next }
		$3 > truth[$1 " " $2] + 0 { print $0, "exceeds", truth[$1 " " $2] + 0; bad = 1 }
		END { exit bad }' "$tmp/theirs" "$tmp/ours"
}

is_exact() {
	verdict_is yes && edges_match
}

# Usage: refused FILE TEXT ERRNO_TEXT LOG_PATTERN
refused() {
	echo >$bt/error_log
	! printf '%b' "$2" | dd of="$bt/$1" bs=64k iflag=fullblock 2>"$tmp/error" &&
		grep -q "$3" "$tmp/error" && grep -q "$4" $bt/error_log
}

# Usage: check_verify CAPTURE
# KASAN multiplies the trace, and libipt would take minutes over it in the emulator.
check_verify() {
	[ "${kernel-}" = debug ] || check "verify agrees" brtally verify "$1"
}

# kmemleak reports only objects that are five seconds old and unchanged between two scans.
no_leaks() {
	echo scan >/sys/kernel/debug/kmemleak && sleep 5 && echo scan >/sys/kernel/debug/kmemleak &&
		! grep . /sys/kernel/debug/kmemleak
}
