# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The flight recorder's files, its windows, and the freeze of count mode.
. tests/guest/lib.sh

taskset -p 1 $$ >/dev/null
insmod recorded.ko

run() {
	echo "$1" >/sys/module/recorded/parameters/run
}

# Usage: reads FILE TEXT
reads() {
	[ "$(cat "$bt/$1")" = "$2" ] || { cat "$bt/$1" && return 1; }
}

kept() {
	sed -n 's/^# window \([0-9]*\),.*/\1/p' "$bt/$1" | xargs
}

# The time is the first number with nine decimals.
times_grow() {
	awk '!/^#/ && match($0, /[0-9]+\.[0-9]{9}/) {
		time = substr($0, RSTART, RLENGTH) + 0
		if (time < last) { print; exit 1 }
		last = time
	} END { if (!last) exit 1 }' "$1"
}

# Collecting comes first, so that a spare is free.
freeze() {
	run freeze && cat $bt/status >/dev/null
}

check "count is the default mode" reads mode count
check "an unknown mode is refused" refused mode 'fly' Invalid 'not count or flight'
check "too many log lines are refused" refused options/log_lines 1025 Invalid 'up to 1024'
check "a long marker is refused" refused marker "$(seq 100 | xargs)" 'too long' '255 bytes'
check "a window that is not kept is refused" refused window 1 Invalid 'number of a kept window'
check "history says how to get one" grep -q 'write flight to mode' $bt/history

begin
check "count mode takes a marker" sh -c "echo hello >$bt/marker"
run flip
run freeze
check "a trigger freezes the counts" reads status 'frozen (brtally_freeze: asked to)'
check "on every CPU" [ "$(tracing_seen_from 1)" = 0 ]
run flip
check "they are exact" is_exact
check "and hold nothing later" [ "$(calls_of with_key)" = 2 ]
echo 1 >$bt/enable
run flip
check "enable ends the freeze" [ "$(cat $bt/status) $(calls_of with_key)" = 'running 4' ]

printf 'Flight\r\n' >$bt/mode
check "the mode changes while tracing" [ "$(cat $bt/mode $bt/status | xargs)" = 'flight running' ]
check "selftest is for count mode" sh -c "! cat $bt/selftest 2>/dev/null"

# Little trace: only what this module runs.
echo 1 >$bt/options/gated
echo 3 >$bt/options/log_lines
echo >$bt/clear
dmesg -c >/dev/null
for _ in 1 2 3 4 5 6 7; do freeze; done
check "the first window stays, and later ones replace each other" [ "$(kept window)" = '1 5' ]
check "the rest are skipped, and counted" [ "$(ours triggers) $(ours skipped_triggers)" = '5 2' ]
check "each trigger that is taken logs" [ "$(dmesg | grep -c 'brtally: history of CPU 0')" = 5 ]
check "history shows all that are kept" [ "$(kept history)" = '1 5' ]
check "a histogram shows the latest" [ "$(kept branches)" = 5 ]
echo 1 >$bt/window
check "or the one that is chosen" [ "$(kept history_merged) $(kept calls)" = '1 1' ]
echo present >$bt/window
check "or the present" grep -q '^# present window' $bt/history
echo all >$bt/window
echo >$bt/clear
check "clear forgets them" reads window all
echo 0 >$bt/options/gated

run deafen
check "the log names a CPU that does not answer" \
	sh -c 'dmesg | grep -q "brtally: CPU 1 did not answer"'
check "and so does its window, which is not exact" \
	[ "$(grep -cE '^# (CPU 1 did not answer|exact: no)' $bt/functions)" = 2 ]

sh -c "echo \$\$ >$bt/pid; echo >$bt/clear; echo flip >/sys/module/recorded/parameters/run"
end
check "pid keeps other tasks out of the buffers" \
	[ "$(sed -n 's/.* task \(.*\)-[0-9]*$/\1/p' $bt/history | sort -u)" = sh ]
echo >$bt/pid
check "a window's histogram owns up to a change of scope" grep -q '^# some counts are from' $bt/calls

mkfifo "$tmp/wake"
cat <>"$tmp/wake" >/dev/null &
echo $! >$bt/pid
begin
echo >"$tmp/wake"
until [ "$(ours trace_bytes)" != 0 ] && grep -q ') S' /proc/$!/stat; do :; done
end
check "a pause shows though the chosen task was asleep" [ "$(grep -c ' paused$' $bt/history)" = 1 ]
kill $!
echo >$bt/pid

echo irq >$bt/contexts
begin
run flip
end
cat $bt/functions >"$tmp/functions"
check "a window's histogram tells contexts apart" \
	[ "$(grep -oE ' (with_key|__sysvec_call_function_single)' "$tmp/functions" | xargs)" = \
	__sysvec_call_function_single ]
echo >$bt/contexts

echo 1 >/sys/module/recorded/parameters/cpu
begin
run race
end
cat $bt/history_merged >"$tmp/merged"
grep -E ' (call|jump) race_(check|free|use)' "$tmp/merged" | tee "$tmp/race" | sed 's/^/# /'
check "the merged view has a use after free in its order, on both CPUs" [ "$(
	sed 's/.*\[\(00.\)\] \([a-z]*\) .* race_\(check\|free\|use\).*/\1 \2 \3/' "$tmp/race" | xargs
)" = '001 softirq check 000 task free 001 softirq use' ]
check "and its times never run backwards" times_grow "$tmp/merged"

echo 'race_*' >$bt/filter
check "the filter applies to a window's histogram" \
	[ "$(sed '/^#/d; s/^[0-9 ]*//; s/_.*//' $bt/functions | sort -u)" = race ]
echo >$bt/filter

echo count >$bt/mode
check "kept windows outlast the mode" [ "$(kept window)" = 1 ]
begin
run flip
end
check "and counting works again" is_exact
check "the module unloads" sh -c 'rmmod recorded && rmmod brtally'
