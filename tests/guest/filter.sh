# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A filter changes no count of the code in it, whatever address ranges the CPU has.
. tests/guest/lib.sh

ranges=$(sed -n 's/^num_address_ranges //p' $bt/caps)
zeroes=3000
# Each is made as often as its number says.
syscalls='msync=26 mincore=27 fsync=74 ftruncate=77 fchdir=81 fchmod=91 getrusage=98 sysinfo=99
	times=100 getpgid=121 rt_sigpending=127 sigaltstack=131 fstatfs=138 getpriority=140
	sched_getscheduler=145 readahead=187 flistxattr=196 getdents64=217 clock_getres=229 tee=276'

# Usage: trace FILTER COMMAND..., which leaves the rows of each view in $tmp
trace() {
	echo "$1" >$bt/filter
	shift
	begin
	"$@"
	end
	for view in functions branches calls edges; do
		sed '/^#/d' $bt/$view >"$tmp/$view"
	done
}

work() {
	read_zeroes $zeroes
	# shellcheck disable=SC2046 # one word each
	bin/fail_calls $(echo "$syscalls" | tr -c 0-9= '\n' | sed -n 's/.*=//p')
}

# Usage: as_unfiltered VIEW PATTERN
as_unfiltered() {
	grep -E "$2" "$tmp/all-$1" >"$tmp/wanted" && diff "$tmp/wanted" "$tmp/$1" && verdict_is yes
}

# Usage: edges_from FIRST LAST, which must be all that `edges` has
edges_from() {
	ptemu edges | awk -v first="x$1" -v last="x$2" '"x" $1 >= first && "x" $1 <= last' |
		diff - "$tmp/edges" && [ -s "$tmp/edges" ]
}

instructions() {
	sed -n 's/^[0-9]* \([0-9]*\) read_zero$/\1/p' "$tmp/functions"
}

# Usage: callers_add_up NAME
callers_add_up() {
	[ "$(awk -v name="$1" '$NF == name { sum += $1 } END { print sum }' "$tmp/calls")" = \
		"$(calls_of "$1" "$tmp/functions")" ]
}

trace none work
all_bytes=$(ours trace_bytes)
for view in functions branches calls; do
	cp "$tmp/$view" "$tmp/all-$view"
done

trace read_zero work
check "read_zero has its calls" [ "$(calls_of read_zero "$tmp/functions")" = $zeroes ]
check "functions has its row as without a filter, and no other" as_unfiltered functions ' read_zero$'
check "and so has branches" as_unfiltered branches ' read_zero\+'
grep ' read_zero+' "$tmp/all-calls" >"$tmp/callees"
check "calls has its callees" sh -c "grep ' read_zero+' $tmp/calls | diff $tmp/callees -"
check "the scope names it" grep -q '^# scope: .*, filter read_zero, ' $bt/calls
if [ "$ranges" = 0 ]; then
	check "without ranges, the trace names its caller" as_unfiltered calls ' read_zero'
else
	check "its caller reads ?" [ "$(grep -v ' read_zero+' "$tmp/calls")" = "$zeroes ? read_zero" ]
	echo "# trace bytes: $(ours trace_bytes) of $all_bytes"
	check "trace bytes at least halve" [ $((2 * $(ours trace_bytes))) -le "$all_bytes" ]
fi

whole=$(instructions)
middle=$(sed -n '3s/ .*//p' "$tmp/edges")
last=$(sed -n '$s/ .*//p' "$tmp/edges")
trace "0x$middle-$last" read_zeroes $zeroes
check "a range in a function has the emulator's edges from there" edges_from "$middle" "$last"
check "and its first branch ran each time" grep -q "^$middle .* $zeroes\$" "$tmp/edges"
part=$(instructions)
trace "read_zero !$middle-$last" read_zeroes $zeroes
check "the range and the rest share out the instructions" [ $((part + $(instructions))) = "$whole" ]

names=$(echo "$syscalls" | tr -s ' \t' '\n' | sed '/^$/d; s/^/__x64_sys_/; s/=.*//')
pattern=" ($(echo "$names" | xargs | tr ' ' '|'))"
trace "$names" work
for syscall in $syscalls; do
	echo "${syscall#*=} __x64_sys_${syscall%=*}"
done | sort >"$tmp/known"
check "twenty scattered functions have their known calls" \
	sh -c "cut -d ' ' -f 1,3 $tmp/functions | sort | diff $tmp/known -"
check "and their rows as without a filter" as_unfiltered functions "$pattern\$"
check "and their branches" as_unfiltered branches "$pattern\\+"
check "named and unnamed callers add up" callers_add_up __x64_sys_getpgid

trace vfs_read read_zeroes $zeroes
check "an indirect call out has its count, and a callee or ?" \
	grep -qE "^$zeroes vfs_read\\+[^ ]* (read_zero|\\?)\$" "$tmp/calls"
check "and no thunk or padding is shown" sh -c "! grep -E '_thunk|__pfx_| 0x' $tmp/calls"

# After an exec, a conditional branch leaves this label for the code that returns with IRET.
trace entry_SYSCALL_64_after_hwframe read_zeroes $zeroes
check "a label that is fallen into has its calls" \
	between $((2 * zeroes)) "$(cut -d ' ' -f 1 "$tmp/functions")" $((2 * zeroes + 200))
check "a branch that is taken out of the filter counts" grep -q '^[1-9] ' "$tmp/branches"

trace '!read_zero' read_zeroes 100
check "an exclusion alone leaves out its function" [ -z "$(instructions)" ]
check "and keeps the rest" between 100 "$(calls_of write_null "$tmp/functions")" 103

twins() {
	for twin in a b a; do
		insmod twin_$twin.ko calls=100
		rmmod twin_$twin
	done
}

# Usage: functions_are ROW..., each CALLS NAME
functions_are() {
	printf '%s\n' "$@" | sort >"$tmp/wanted"
	cut -d ' ' -f 1,3- "$tmp/functions" | sed -E 's/(init|cleanup)_module|twin_(init|exit)/hook/' |
		sort | diff "$tmp/wanted" - && verdict_is yes
}

trace :mod:twin-a twins
check "a module that comes later is counted from init to exit, and its successor is not" \
	functions_are '202 twin_a_work [twin_a]' '2 hook [twin_a]' '2 hook [twin_a]'
trace 'twin_?_work:mod:twin* !:mod:twin_a' twins
check "globs and exclusions follow modules" functions_are '101 twin_b_work [twin_b]'

probe_read_zero() {
	echo 'p:zero read_zero' >/sys/kernel/tracing/kprobe_events
	echo 1 >/sys/kernel/tracing/events/kprobes/zero/enable
	echo 0 >/sys/kernel/tracing/events/kprobes/zero/enable
}

# Only there is the ftrace site the first instruction.
if uname -r | grep -q '^6\.1\.'; then
	trace read_zero probe_read_zero
	check "a breakpoint that could hide calls is owned up to" verdict_is 'no \(code may have'
	echo flight >$bt/mode
	trace read_zero probe_read_zero
	check "by a window too" verdict_is 'no \(code may have'
fi
check "no write to an MSR faulted" [ "$(theirs gps)$(theirs errors)" = 00 ]
