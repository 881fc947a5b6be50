# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The flight recorder against the emulator's own history. Only CPU 1 is traced, and this
# script and the recorder's worker keep to CPU 0. $padding, from the command line, fills the
# ring with fewer branches.
. tests/guest/lib.sh

taskset -p 1 $$ >/dev/null
echo 1 >/sys/devices/virtual/workqueue/cpumask

run() {
	for action; do
		echo "$action" >/sys/module/recorded/parameters/run || return
	done
}

# Usage: pad 1, or pad 0
pad() {
	[ -z "${padding-}" ] || ptemu set "pad=$1" "partial_tnt=$1"
}

# Usage: wrap TIMES
wrap() {
	pad 1
	until [ "$(theirs bytes)" -gt $(($1 * 512 * 1024)) ]; do run fill; done
	pad 0
}

change_text() {
	run flip && for twin in twin_a twin_b; do
		insmod $twin.ko also_on=1 && rmmod $twin || return
	done
}

overflow_the_journal() {
	for _ in 1 2 3; do
		insmod ballast.ko && rmmod ballast || return
	done
}

# Usage: has FILE TEXT...
has() {
	file=$1
	shift
	for text; do
		grep -qF -- "$text" "$file" || { echo "no $text" && return 1; }
	done
}

# Usage: history_matches LEAST_EDGES
# Leaves the comments of history_raw in $tmp/comments.
history_matches() {
	cat $bt/history_raw >"$tmp/raw" || return
	head -n 8 "$tmp/raw" | grep '^#' >"$tmp/comments"
	tail -n +$(($(wc -l <"$tmp/comments") + 1)) "$tmp/raw" >"$tmp/ours"
	edges=$(wc -l <"$tmp/ours")
	ptemu history 1 $((edges + 5000)) | grep -vF '#' | tail -n "$edges" >"$tmp/theirs"
	echo "# $edges edges"
	has "$tmp/comments" '# exact: yes' && [ "$edges" -ge "$1" ] && cmp "$tmp/ours" "$tmp/theirs"
}

begin_short() {
	echo 0 >$bt/enable
	begin
}

check "flight mode is chosen" sh -c "echo flight >$bt/mode && echo 512 >$bt/buffer_size_kb"
echo 1 >$bt/cpus
insmod recorded.ko cpu=1
ptemu set history_until="0x$(sed -n 's/ . brtally_freeze\s.*//p' /proc/kallsyms)"

begin
check "text changes before eight wraps of the ring" change_text
wrap 8
check "and after them" change_text
check "no PMI was raised" [ "$(theirs pmis) $(theirs pmis_masked) $(ours pmis)" = '0 0 0' ]
check "nothing was decoded or polled" \
	[ "$(ours decoded_bytes) $(ours slices) $(ours polls)" = '0 0 0' ]
run freeze
check "a trigger keeps a window, and tracing goes on" \
	[ "$(cat $bt/status) $(tracing_seen_from 1)" = 'running; kept window 1: brtally_freeze: asked to 1' ]
check "the journal moves on" overflow_the_journal
check "the kept window equals the emulator's history" history_matches 20000
cat $bt/functions >"$tmp/functions"
check "its histogram says which window it is of" has "$tmp/functions" '# exact: yes' '# window 1, '
check "and names the code that is gone" has "$tmp/functions" ' twin_a_work [twin_a]' \
	' twin_b_work [twin_b]' ' twin_visit [twin_a]' ' twin_visit [twin_b]'
check "and sees the static key both ways" [ "$(calls_of with_key "$tmp/functions")" = 2 ]

begin_short
pad 1
run flip churn
end
pad 0
check "a site that is patched while it runs" history_matches 1000

ptemu set history_until=0
for function in bt_unit_stop bt_topa_advance bt_topa_append bt_unit_start; do
	begin_short
	echo $function >/sys/module/recorded/parameters/probed
	run flip interrupt
	end
	cat $bt/functions >"$tmp/functions"
	check "a trigger inside $function() keeps its window" \
		has "$tmp/functions" '# exact: yes' '# window 1, ' ' with_key [recorded]'
	echo present >$bt/window
	check "and leaves the ring as it was" is_exact
	echo all >$bt/window
done

# The window is the whole trace, so its histogram has the emulator's counts.
begin_short
change_text
end
check "the present window's edges are the emulator's" is_exact
check "text changes during a pause" sh -c 'insmod twin_b.ko && rmmod twin_b'
echo 1 >$bt/enable
echo 0 >/sys/devices/system/cpu/cpu1/online
check "history survives a pause, and the CPU going offline" history_matches 1000
check "and shows both" [ "$(grep -c ' paused$' $bt/history)" = 2 ]
echo 1 >/sys/devices/system/cpu/cpu1/online

begin_short
change_text
end
overflow_the_journal
echo 1 >$bt/enable
run flip
echo 'one marker' >$bt/marker
end
check "what is older than the journal is cut off" history_matches 100
check "and marked" grep -q 'cut off' "$tmp/comments"
cat $bt/history >"$tmp/history"
check "the rest is a tree, with tasks and markers" \
	has "$tmp/history" ' with_key [recorded] from' 'task kworker/1:' 'one marker'
check "with nothing of the code that was cut off" sh -c "! grep -F twin_ $tmp/history"

# Usage: on_cpu_1 COMMAND...
on_cpu_1() {
	taskset 2 "$@" 2>/dev/null
}

# Usage: with_tracing FILE ON OFF
with_tracing() {
	echo "$2" >"/sys/kernel/tracing/$1" && on_cpu_1 dd if=/dev/zero of=/dev/null count=10 &&
		echo "$3" >"/sys/kernel/tracing/$1"
}

use_tracers() {
	with_tracing current_tracer function nop && with_tracing events/kprobes/enable 1 0 &&
		on_cpu_1 bin/bpf_once first 1 7 && on_cpu_1 bin/bpf_once second 2 9
}

echo read_zero >/sys/kernel/tracing/set_ftrace_filter
for offset in $(seq 9 40); do
	echo "p:inside vfs_read+$offset" 2>/dev/null >/sys/kernel/tracing/kprobe_events && break
done
echo 16384 >$bt/buffer_size_kb
begin
check "ftrace, a kprobe and BPF programs come and go" use_tracers
end
check "the window's edges are still the emulator's" is_exact
check "and the programs keep their names" [ "$(sed -n 's/ [0-9]* bpf_prog_.*_/ /p' $bt/functions |
	grep -E 'first|second' | sort | xargs)" = '7 first 9 second' ]
echo 512 >$bt/buffer_size_kb

begin
ptemu set error=100000
run fill
ptemu set error=0
run flip flip
end
check "recording goes on after an error of the trace unit" [ "$(ours lost_hardware_error)" -gt 0 ]
check "with a history that is right" history_matches 100

# The host compares these times with libipt's.
pmu=/sys/bus/event_source/devices/intel_pt
for cyc in 0 1; do
	echo $cyc 2>/dev/null >$bt/options/cyc || continue
	# libipt rounds down at each CYC, so only a few may come between two MTCs.
	[ $cyc = 0 ] || echo 0 >$bt/options/mtc_period
	begin_short
	wrap 2
	run stamp
	end
	ptemu save /out/cyc$cyc
	cat $bt/history >/out/cyc$cyc/history
	{
		cat $bt/options/mtc_period
		awk -F : '{ print $2, $1 }' $pmu/tsc_art_ratio
		cat $pmu/max_nonturbo_ratio
		sed -n 's/ . stamped\s.*//p' /proc/kallsyms
	} >/out/cyc$cyc/arguments
done
dmesg | sed -n 's/.*tsc: \(Detected\|Refined.*:\) \([0-9.]*\) MHz.*/\2/p' | tail -n 1 >/out/mhz
