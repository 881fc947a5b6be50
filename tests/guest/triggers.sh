# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# stop_on, func:, errno:, brtally_freeze() and the module's parameters.
. tests/guest/lib.sh

# The histories are read from the log. The serial port would be slow.
dmesg -n 3

# Usage: holds FILE WORDS
holds() {
	[ "$(xargs <"$bt/$1")" = "$2" ] || ! cat "$bt/$1"
}

# Usage: takes TEXT WORDS
takes() {
	printf '%b' "$1" >$bt/stop_on && holds stop_on "$2"
}

hooks() {
	cat /sys/kernel/tracing/enabled_functions /sys/kernel/debug/kprobes/list
}

provoke() {
	echo "$1" >/sys/kernel/debug/bugs
}

# Usage: fires TIMES COMMAND...
fires() {
	times=$1
	shift
	echo >$bt/clear
	dmesg -c >/dev/null
	"$@" && [ "$(ours triggers) $(ours skipped_triggers)" = "$times 0" ] && return
	grep triggers $bt/stats
	return 1
}

logged() {
	dmesg | grep -qE -- "$1"
}

# Usage: fails_to_load PARAMETER LOG_PATTERN
fails_to_load() {
	dmesg -c >/dev/null
	! insmod /brtally.ko mode=flight "$1" enable=1 2>/dev/null && logged "brtally: $2" &&
		[ ! -e $bt ] && [ -z "$(hooks)" ] && [ "$(theirs tracing)" = 0 ]
}

# Usage: in_order FILE PATTERN...
in_order() {
	file=$1
	shift
	for pattern; do
		sed -n "/$pattern/,\$p" "$file" >"$tmp/next"
		[ -s "$tmp/next" ] || ! echo "# no $pattern" || return
		file=$tmp/rest
		mv "$tmp/next" "$file"
	done
}

check "a bad parameter fails the load, and says why" \
	fails_to_load stop_on=warn,errno:EWHAT 'stop_on: "errno:EWHAT" needs an error'
check "so does one that names no task" fails_to_load pid=4000000 'pid: no task has PID'

insmod /brtally.ko
check "loading hooks nothing" [ -z "$(hooks)" ]
check "counting stops on nothing by default" holds stop_on none

has_parameter() {
	grep -qa "parm=${1##*/}:" /brtally.ko || ! echo "# ${1##*/} has no parameter"
}

each_setting_has_a_parameter() {
	for file in $(find $bt -type f -perm -600 | grep -vE '/(error_log|window|ring)$'); do
		has_parameter "$file" || return
	done
}
check "each setting has a parameter" each_setting_has_a_parameter

case $(uname -r) in
6.1.*) reports='warn oops panic rcu_stall hung_task lockup' ;;
*deb*) reports='warn oops panic kasan rcu_stall hung_task lockup' ;;
*) reports='warn oops panic kasan ubsan lockdep rcu_stall hung_task lockup' ;;
esac
echo flight >$bt/mode
check "flight mode stops on each report that the kernel has" holds stop_on "$reports"
echo count >$bt/mode
check "back in count mode, nothing is hooked" [ -z "$(hooks)" ]
rmmod brtally

insmod /brtally.ko enable stop_on=panic,errno:einval@IOCTL mode=flight buffer_size_kb=512 cpus=0-1 \
	log_lines=20 psb_period=1 poll=off contexts=task,irq pid=$$
insmod bugs.ko
check "one line of parameters arms the machine" [ "$(cd $bt && cat enable stop_on mode buffer_size_kb \
	options/log_lines options/psb_period options/poll pid | xargs)" = \
	"1 panic errno:EINVAL@ioctl flight 512 20 1 0 $$" ]

check "errno: fires when that call returns that error" fires 1 bin/failing_ioctl 64 22
check "its cause names both" logged 'history of CPU .*: ioctl returned EINVAL$'
# The emulator is far slower while it traces.
end
cat $bt/history >"$tmp/all"
echo "# $(wc -l <"$tmp/all") lines"
{ grep -m1 -F ' task failing_ioctl-' "$tmp/all" && tail -n 5000 "$tmp/all"; } >"$tmp/history"
check "the history has the task's whole call, with the failing check" in_order "$tmp/history" \
	'task failing_ioctl-' entry_SYSCALL_64 '__x64_sys_ioctl' ' bugs_ioctl' ' taken choose+' \
	'return to bugs_ioctl' 'return to do_syscall_64' 'end at '
check "and the way out of earlier calls" \
	grep -qE '(taken|exit_to_user_mode_prepare from) syscall_exit_to_user_mode\+' "$tmp/all"
begin
check "not on success" fires 0 bin/failing_ioctl 64 0
check "nor on another error" fires 0 bin/failing_ioctl 64 1
check "nor in another call" fires 0 sh -c '! echo nonsense 2>/dev/null >/sys/kernel/debug/bugs'
if grep -q ' __ia32_compat_sys_ioctl$' /proc/kallsyms; then
	check "a 32-bit call goes by its name" fires 1 bin/failing_ioctl 32 22
	echo errno:EINVAL@setsockopt >$bt/stop_on
	check "and not by its number" fires 0 bin/failing_ioctl 32 22
fi
echo errno:4000 >$bt/stop_on
check "without a call, any call fires" fires 1 bin/failing_ioctl 64 4000
sleep 1000 &
echo $! >$bt/pid
check "but none of a task that is not traced" fires 0 bin/failing_ioctl 64 4000
check "a trigger in such a task fires" fires 1 provoke freeze
check "and says that its history is not the way there" logged 'window 1: .* \(not traced\)$'
kill $!
echo all >$bt/pid

check "a report that is not listed does not fire" fires 0 provoke warn
check "brtally_freeze() needs no listing" fires 1 provoke freeze
check "its reason stays text" logged 'brtally_freeze: 100%s sure\\nof it$'
check "its history ends at the call" logged 'end at provoke_freeze\+'

end
check "words are taken as people type them" \
	takes ' Panic,WARN\r\n# a comment\r\n\r\nERRNO:-2@257 errno:ENOENT@sys_openat errno:EWOULDBLOCK\n' \
	'warn panic errno:ENOENT@openat errno:EAGAIN'
echo oops >>$bt/stop_on
before='warn oops panic errno:ENOENT@openat errno:EAGAIN'
check ">> adds" holds stop_on "$before"
while read -r word why; do
	check "$word is refused" refused stop_on "lockup errno:EIO func:bugs_write $word" Invalid "$why"
done <<'WORDS'
warning is not warn, oops
errno:0 needs an error
errno:EIO@nosuchcall system calls
func: needs a function
func:no_such_function names no function
func:jiffies is no function
func:exc_int3 kprobes must keep out
func:bt_flight_trigger part of brtally
WORDS
echo "$reports" | grep -q lockdep ||
	check "a report that this kernel lacks is refused by name" \
		refused stop_on lockdep 'not supported' 'lockdep: .* without CONFIG_LOCKDEP'
check "too many are refused" refused stop_on "$(seq 257 | sed 's/^/errno:/')" 'too long' 'at most'
check "refusals change nothing" holds stop_on "$before"
check "and leave no probe" [ "$(grep -c bugs_write /sys/kernel/debug/kprobes/list)" = 0 ]
check "default joins other words" takes 'errno:EIO default' "$reports errno:EIO"
check "none forgets those before it" takes 'default errno:EIO none' none
check "an empty list is the default" takes '\n' "$reports"

check "func: takes a name that brtally has too" takes func:enable_store func:enable_store
echo func:choose >$bt/stop_on
begin
check "func: fires at the function" fires 1 bin/failing_ioctl 64 0
check "its history ends at the call" logged 'end at bugs_ioctl\+'
rmmod bugs
check "it says when its module is gone" holds stop_on 'func:choose # its module is not loaded'
insmod bugs.ko
check "and fires again when that is back" fires 1 bin/failing_ioctl 64 0

end
echo warn func:sprint_symbol >$bt/stop_on
# KASAN unwinds at each allocation.
[ -e /sys/kernel/debug/kmemleak ] || echo func:__unwind_start >>$bt/stop_on
begin
dmesg -c >/dev/null
provoke warn
check "what a trigger calls does not fire inside it" \
	[ "$(dmesg | grep -m1 -o 'window .*: [A-Za-z]*')" = 'window 1: WARNING' ]

echo warn >$bt/stop_on
fires 1 provoke warn
end
cat $bt/functions >"$tmp/functions"
begin
check "the slow search for the name of its place is not traced" \
	[ "$(grep -cE ' (report_bug|module_address_lookup)$' "$tmp/functions")" = 1 ]

echo :mod:bugs >$bt/filter
check "a report fires under a filter" fires 1 provoke warn
check "with the branch" logged ' taken choose\+'
check "and ends at the bug" logged 'end at provoke_warn\+'
echo >$bt/filter

echo choose >$bt/options/trace_stop
fires 1 provoke warn
check "a window owns up to a TraceStop just before its trigger" verdict_is 'no \(TraceStop: 1\)'
echo >$bt/options/trace_stop

if [ -e /sys/devices/system/cpu/cpu1/online ]; then
	echo func:sched_cpu_dying >$bt/stop_on
	check "a CPU can trigger as it goes offline" \
		fires 1 sh -c 'echo 0 >/sys/devices/system/cpu/cpu1/online'
	echo count >$bt/mode
	check "and its window is kept" grep -q '^# window 1, .* by CPU 1: func:sched_cpu_dying' $bt/window
	echo flight >$bt/mode
	echo 1 >/sys/devices/system/cpu/cpu1/online
fi

is_rate_limited() {
	between 1 "$(ours triggers)" 20 && [ "$(ours skipped_triggers)" -gt 1000 ]
}

echo func:_raw_spin_lock func:vsnprintf func:vprintk_store func:irq_work_queue func:try_to_wake_up \
	func:ktime_get_mono_fast_ns func:serial8250_console_write >$bt/stop_on
echo >$bt/clear
dmesg -n 8
echo "hot functions" >/dev/kmsg
ls -lR /proc/sys/kernel >/dev/null
check "hot functions, and those of printk(), are only rate-limited" is_rate_limited
echo none >$bt/stop_on
dmesg -n 3

echo 0 >$bt/enable
check "while paused, nothing fires" fires 0 provoke freeze
echo count >$bt/mode
echo func:choose >$bt/stop_on
begin
bin/failing_ioctl 64 0
bin/failing_ioctl 64 0
check "in count mode a trigger freezes" grep -q '^frozen.*func:choose' $bt/status
check "so that the counts end there" [ "$(calls_of bugs_ioctl)" = 1 ]

rmmod bugs brtally
check "unloading leaves no hook" [ -z "$(hooks)" ]
[ ! -e /sys/kernel/debug/kmemleak ] || check "nothing leaks" no_leaks
