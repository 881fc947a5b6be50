# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# perf, CPU hotplug and suspend.
. tests/guest/lib.sh

# Usage: record OPTION... -- COMMAND...
record() {
	perf record -qBN --no-bpf-event --synth=no -o "$tmp/data" "$@" 2>"$tmp/error"
}

# perf's trace must reach its own buffer, whose address it may think is still in the MSR.
perf_traces() {
	record -e intel_pt//k -- true && perf report -D -i "$tmp/data" | grep -q TIP.PGE
}

# Usage: perf_is_busy OPTION...
perf_is_busy() {
	! perf stat -e intel_pt//k "$@" true 2>"$tmp/error" && grep -qi busy "$tmp/error"
}

# Usage: trace_until KEY LEAST
# Samples go by the host's clock, so the work lasts until the emulator has counted enough.
trace_until() {
	begin
	for _ in $(seq 200); do
		read_zeroes 5000
		[ "$(theirs "$1")" -lt "$2" ] || break
	done
	end
}

mkfifo "$tmp/started" "$tmp/finish"

# Usage: start_perf OPTION...
start_perf() {
	record "$@" -- sh -c "echo >$tmp/started; cat $tmp/finish" >/dev/null &
	cat "$tmp/started" >/dev/null
}

stop_perf() {
	echo >"$tmp/finish"
	wait
}

start_perf -e intel_pt//k
check "perf first: we are refused" refused enable 1 busy 'perf is using it'
check "perf first: we stay paused" grep -q '^paused' $bt/status
stop_perf

begin
check "perf second: it is refused" perf_is_busy
end
check "perf second: we stay exact" is_exact
check "perf works after us" perf_traces

begin
record -e cycles -F 500 -- dd if=/dev/zero of=/dev/null bs=1 count=15000
end
check "sampling: perf took NMIs" [ "$(theirs counter_pmis)" -gt 50 ]
check "sampling: edges equals the emulator's count" is_exact
check "sampling: stats has every PMI" [ "$(ours pmis)" -ge "$(theirs pmis)" ]

start_perf -a -e cycles -F 500
trace_until counter_pmis 500
check "sampling every CPU: halted counters keep NMIs from the decoder" is_exact
echo 0 >$bt/options/halt_counters
trace_until untraced_nmis 20
check "sampling the decoder: its NMIs are a loss" verdict_is 'no \(untraced NMI: [0-9]+\)'
check "sampling the decoder: stats has each" \
	[ $(($(ours untraced_pmis) + $(ours lost_untraced_nmi))) = "$(theirs untraced_nmis)" ]
check "sampling the decoder: what was traced is right" edges_match
echo 1 >$bt/options/halt_counters
stop_perf

online=/sys/devices/system/cpu/cpu1/online
echo 0 >$online
begin
echo 1 >$online
taskset 2 dd if=/dev/zero of=/dev/null bs=1 count=300 2>/dev/null
echo 0 >$online
check "hotplug: an offline CPU does not trace" [ "$(theirs tracing)" -le 1 ]
echo 1 >$online
taskset 2 dd if=/dev/zero of=/dev/null bs=1 count=21 2>/dev/null
check "hotplug: the new CPU is claimed" perf_is_busy -C 1
end
check "hotplug: edges equals the emulator's count" is_exact
check "hotplug: every call is counted" [ "$(calls_of read_zero)" = 321 ]
check "hotplug: the views mention it" grep -q '^# out of scope: 3 times a CPU' $bt/functions

echo 0 >$online
echo 1 >$bt/cpus
echo flight >$bt/mode
begin
start_perf -e intel_pt//k
echo 1 >$online
check "hotplug: a window owns up to a CPU that perf holds" verdict_is 'no \(hardware error: 1\)$'
end
stop_perf
echo count >$bt/mode
echo >$bt/cpus

echo 0 >/sys/module/suspend/parameters/pm_test_delay
echo processors >/sys/power/pm_test
begin
read_zeroes 40
check "suspend: the machine sleeps and wakes" sh -c 'echo mem >/sys/power/state'
taskset 2 dd if=/dev/zero of=/dev/null bs=1 count=2 2>/dev/null
end
check "suspend: edges equals the emulator's count" is_exact
check "suspend: every call is counted" [ "$(calls_of read_zero)" = 42 ]
check "suspend: the views mention it" grep -q ' 1 times the machine slept' $bt/functions
