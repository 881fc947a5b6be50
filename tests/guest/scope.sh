# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# pid, cpus, contexts, and the exported gate.
. tests/guest/lib.sh

insmod scoped.ko

# Usage: act ACTION COUNT
act() {
	echo "$2" >"/sys/module/scoped/parameters/$1"
}

# Usage: has_calls NAME COUNT, where no COUNT means that NAME is not listed
has_calls() {
	[ "$(calls_of "$1")" = "${2-}" ] && verdict_is yes && return
	echo "$1 has $(calls_of "$1") calls"
	return 1
}

# Usage: lists PATTERN
lists() {
	sed '/^#/d' $bt/functions | grep -qE "$1"
}

# Usage: lists_no PATTERN
lists_no() {
	! sed '/^#/d' $bt/functions | grep -E "$1"
}

# Usage: reads FILE TEXT
reads() {
	[ "$(xargs <"$bt/$1")" = "$2" ]
}

# Usage: run_followed COMMAND, in a shell that is then the only one in pid
run_followed() {
	sh -c "echo \$\$ >$bt/pid; $1; true"
}

zeroes='dd if=/dev/zero of=/dev/null bs=1 status=none'

begin
taskset 1 sh -c "until [ -e $tmp/go ]; do :; done; $zeroes count=17001" &
run_followed "echo >$bt/clear; ptemu clear; : >$tmp/go; taskset 1 $zeroes count=12345"
wait
end
check "of two dd on one CPU, only the child of the chosen shell counts" has_calls read_zero 12345
check "the scope names that shell" grep -q "^# scope: tasks $(cat $bt/pid), cpus all" $bt/edges

begin
run_followed "for cpu in 1 2 1; do (taskset \$cpu $zeroes count=100); done; bin/threads 3 50"
read_zeroes 7
end
check "grandchildren and threads are followed across CPUs" has_calls read_zero 450
check "edges equals the emulator's count under pid" edges_match

# The PID of a chosen child goes to a stranger.
begin
run_followed "sh -c 'echo \$\$ >$tmp/pid'"
if [ -e /proc/sys/kernel/ns_last_pid ]; then
	echo $(($(cat "$tmp/pid") - 1)) >/proc/sys/kernel/ns_last_pid
	read_zeroes 9
	check "a reused PID is not followed" has_calls read_zero
fi
end

printf '# init\r\n1,\r\n\r\n' >$bt/pid
echo $$ >>$bt/pid
check ">> adds to pid, and a saved list with CRLF and a comment works" reads pid "1 $$"
check "pid refuses a word" refused pid '1 two' 'Invalid argument' 'pid: "two" is not a PID'
check "pid refuses a task that does not exist" refused pid '1 4000000' 'No such process' 4000000
check "neither changed the list" reads pid "1 $$"
yes "$$" | head -n 3000 | dd of=$bt/pid bs=1k iflag=fullblock status=none
check "a long list may be cut in the middle of a word" reads pid $$
: >$bt/pid
check "an empty pid means all tasks" reads pid all

echo 1 >$bt/cpus
begin
taskset 1 sh -c "$zeroes count=11"
taskset 2 sh -c "$zeroes count=500"
check "only the chosen CPU traces" [ "$(tracing_seen_from 1)" = 1 ]
check "only its work counts" has_calls read_zero 500
echo 0 >>$bt/cpus
taskset 1 sh -c "$zeroes count=11"
end
check "a CPU can be added while tracing" has_calls read_zero 511
check "a view owns up to the change" grep -q '^# some counts are from before' $bt/calls
check "cpus refuses a CPU that is not there" refused cpus 0-9 'Invalid argument' 'within 0-1'
check "cpus reads back" reads cpus 0-1
for setting in cpus=1 contexts=task privilege=user; do
	file=${setting%=*} value=${setting#*=}
	printf '# mine\n\n%s\n' "$value" | while read -r line; do echo "$line"; done >"$bt/$file"
	check "$file: a comment and a blank line may be written first" reads "$file" "$value"
	echo >"$bt/$file"
done

known_calls() {
	act from_task 1000
	act from_timer_list 30
	act from_irq 200
	act from_nmi 5
}

handlers='sysvec|common_interrupt$|hrtimer_interrupt|irq_enter|exc_nmi|sched(uler)?_tick'
echo ' TASK ' >$bt/contexts
begin
run_followed "echo >$bt/clear; $zeroes count=3000; bin/syscalls 1 >/dev/null"
end
check "under pid and task, nothing that interrupted is listed" lists_no "$handlers"
check "page faults are the task's own" lists ' handle_mm_fault$'
echo all >$bt/pid
begin
known_calls
end
check "contexts task has the calls from a task" has_calls scoped_work 1000
echo irq >$bt/contexts
begin
known_calls
read_zeroes 3000
end
check "contexts irq has those from a timer, an interrupt and an NMI" has_calls scoped_work 235
check "it has the entry code" lists ' asm_sysvec_apic_timer_interrupt$'
check "and no task's work" lists_no ' (read_zero|do_syscall_64|__schedule|do_idle)$'
check "contexts refuses a word" refused contexts softirq 'Invalid argument' 'task, irq or both'
check "irq does not go with user code alone" refused privilege user 'Invalid argument' 'no user'

echo on >$bt/options/gated
begin
act gate_in_task 10
act gate_in_irq 20
end
check "a gate keeps the contexts apart" has_calls scoped_inside 20
echo flight >$bt/mode
# The gate could find another CPU in a softirq too.
taskset -p 1 $$ >/dev/null
echo 0 >$bt/cpus
begin
act gate_in_softirq 3
end
check "a window owns up to starts in a softirq" verdict_is 'no \(unknown context: 3\)$'
begin
act gate_in_irq 20
end
check "and knows the context from its first start on" has_calls scoped_inside 20
echo count >$bt/mode
echo all >$bt/cpus
taskset -p 3 $$ >/dev/null
echo task >>$bt/contexts
check ">> adds a context" reads contexts 'task irq'

begin
check "a gated trace waits" [ "$(theirs tracing)" = 0 ]
check "and status says so" grep -q 'waiting for brtally_start' $bt/status
act gate_in_task 100
act gate_in_irq 20
act gate_in_nmi 3
act gate_nested 1000
end
check "brackets work in tasks, interrupts and NMIs, nest, and span CPUs" \
	has_calls scoped_inside 2123
check "nothing outside them counts" has_calls scoped_outside
check "edges equals the emulator's count under the gate" edges_match
check "the scope tells of the gate" grep -q '^# scope: .*, gated$' $bt/edges
check "the calls fail without a claim" sh -c '! echo 1 2>&1 >/sys/module/scoped/parameters/gate_in_task'
check "selftest ignores the scope while paused" [ "$(head -n 1 $bt/selftest)" = pass ]
check "no write to an MSR faulted" [ "$(theirs gps)$(theirs errors)" = 00 ]
