# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Kernel text changes in every way while both CPUs run it. $unfiltered, from the command line,
# lists tracers to toggle for all functions, which takes minutes. $rounds comes from there too.
. tests/guest/lib.sh

tracing=/sys/kernel/tracing

toggle() {
	echo "$2" >"$tracing/$1" && echo "$3" >"$tracing/$1"
}

# Usage: load_twins COMMAND...
# COMMAND runs while the first is loaded, and its init code is gone.
load_twins() {
	insmod twin_a.ko calls=100 && grep '^twin_a' /proc/modules >>"$tmp/loads" && "$@" &&
		rmmod twin_a &&
		insmod twin_b.ko calls=200 && grep '^twin_b' /proc/modules >>"$tmp/loads" &&
		rmmod twin_b && loads=$((loads + 1))
}

twins_shared_an_address() {
	[ -n "$(awk '{ print $6, $1 }' "$tmp/loads" | sort -u | cut -d ' ' -f 1 | uniq -d)" ]
}

# Usage: change_text ROUND
change_text() {
	toggle events/raw_syscalls/sys_enter/enable 1 0 &&
		toggle events/sched/sched_switch/enable 1 0 &&
		toggle events/kprobes/enable 1 0 &&
		bin/bpf_once "round$1" "$1" $((100 + $1)) &&
		load_twins toggle current_tracer function nop
}

# Reads /dev/zero until told to stop, and leaves the count in a file.
keep_reading() {
	reads=0
	while [ ! -e "$tmp/stop" ]; do
		read_zeroes 2000
		reads=$((reads + 2000))
	done
	echo $reads >"$tmp/reads"
}

# Usage: while_reading COMMAND...
while_reading() {
	rm -f "$tmp/stop"
	begin
	keep_reading &
	check "$*" "$@"
	: >"$tmp/stop"
	wait
	end
	cp $bt/functions "$tmp"
	check "$*: edges equals the emulator's count" is_exact
	check "$*: read_zero's count is right" \
		[ "$(calls_of read_zero "$tmp/functions")" = "$(cat "$tmp/reads")" ]
}

loads=0
change_all() {
	for round in $(seq "${rounds:?}"); do
		change_text "$round" || return
	done
	# Where a module lands depends on how soon the kernel reuses freed addresses.
	until twins_shared_an_address || [ $loads -ge 12 ]; do
		load_twins true || return
	done
}

# A site after the first instruction needs a breakpoint, and is then optimized into a jump.
add_kprobes() {
	echo 'p:at_entry read_zero' >$tracing/kprobe_events
	for offset in $(seq 9 40); do
		echo "p:inside vfs_read+$offset" 2>/dev/null >>$tracing/kprobe_events && return
	done
	return 1
}

check "kprobes are defined" add_kprobes
echo 'read_zero vfs_* ksys_*' >$tracing/set_ftrace_filter
while_reading change_all
check "the twin modules shared an address" twins_shared_an_address
check "twin_a keeps its counts" grep -qE "^$((loads * 101)) [0-9]+ twin_a_work \[twin_a\]" "$tmp/functions"
check "twin_b keeps its counts" grep -qE "^$((loads * 201)) [0-9]+ twin_b_work \[twin_b\]" "$tmp/functions"
check "freed init code keeps its name" \
	grep -qE "^$((loads * 100)) (twin_init|init_module)\+.* \[twin_a\] twin_a_work \[twin_a\]" $bt/calls
check "and lends it to no later code" \
	[ "$(grep -cE "^$loads [0-9]+ (twin_init|init_module) \[twin_[ab]\]" "$tmp/functions")" = 2 ]
for round in $(seq "$rounds"); do
	check "BPF program $round keeps its counts" \
		[ "$(sed -n "s/ [0-9]* bpf_prog_.*_round$round\$//p" "$tmp/functions")" = $((100 + round)) ]
done

echo >$tracing/set_ftrace_filter
for tracer in $(echo "${unfiltered-}" | tr , ' '); do
	while_reading toggle current_tracer "$tracer" nop
done
