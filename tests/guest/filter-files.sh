# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The words that filter and trace_stop take, and how they go with other settings.
. tests/guest/lib.sh

# Usage: refuses FILE TEXT LOG_PATTERN
refuses() {
	before=$(cat "$bt/$1")
	check "$1 refuses $2" refused "$1" "$2" 'Invalid argument' "$3"
	[ "$(cat "$bt/$1")" = "$before" ] || check "and changes nothing" false
}

# Usage: only_lists NAME CALLS
only_lists() {
	[ "$(sed '/^#/d' $bt/functions | cut -d ' ' -f 1,3)" = "$2 $1" ] && verdict_is yes
}

trace_zeroes() {
	begin
	read_zeroes 20
	end
}

check "both are empty at first" [ "$(cat $bt/filter $bt/options/trace_stop | xargs)" = 'none none' ]
printf '# saved\r\nread_zero,\r\n\r\n !vfs_* 1000-0X1FFF\r\n' >$bt/filter
echo ':mod:not-yet' >>$bt/filter
words='read_zero !vfs_* 1000-0X1FFF :mod:not-yet'
check "a list with CRLF and a comment reads back, and >> adds" [ "$(xargs <$bt/filter)" = "$words" ]
refuses filter 'read_zero no_such_function' 'filter: no function matches "no_such_function"'
refuses filter 'no_such_*' 'no function matches "no_such_\*"'
refuses filter '!no_such_function' 'no function matches "!no_such_function"'
refuses filter jiffies 'no function matches "jiffies"'
refuses filter read_zero:mod:brtally 'no function matches "read_zero:mod:brtally"'
refuses filter 2000-1000 'ends before it starts'
refuses filter 0-0x8000000000000000 'not canonical'
check "filter has a limit on globs" refused filter "$(yes 'a*' | head -n 1025)" 'too long' 1024
yes read_zero | head -n 300 | dd of=$bt/filter bs=1k iflag=fullblock status=none
check "the scope line of a long list is short" grep -q ' read_zero and 268 more, ' $bt/edges
: >$bt/filter
check "an empty write removes the filter" [ "$(cat $bt/filter)" = none ]

echo __x64_sys_getppid >$bt/filter
begin
bin/fail_calls 110
end
check "a function is found by an alias" grep -q '^110 [0-9]* __[a-z0-9]*_sys_getppid$' $bt/functions

echo read_zero >$bt/filter
begin
read_zeroes 20
check "selftest refuses to run out of scope" sh -c "! cat $bt/selftest 2>/dev/null"
end
echo task >$bt/contexts
trace_zeroes
check "a filter goes with contexts" only_lists read_zero 20
echo both >$bt/contexts

# Usage: pieces_in FILTER NAMES
pieces_in() {
	echo "$1" >$bt/filter
	begin
	insmod pieces.ko && rmmod pieces
	end
	[ "$(sed -n 's/^1 [0-9]* \(.*\) \[pieces\]$/\1/p' $bt/functions | sort | xargs)" = "$2" ]
}

check "a function includes its pieces" \
	pieces_in piece:mod:pieces 'piece piece.isra.0 piece.part.0 piece.part.0.isra.0'
check "and so does a glob, less what is excluded" \
	pieces_in '*ece:mod:pieces !*.isra:mod:pieces' 'piece piece.part.0'

insmod twin_a.ko
echo twin_a_work >$bt/filter
begin
rmmod twin_a
echo '!read_zero' >>$bt/filter
insmod twin_a.ko calls=7
end
check "a loaded module's function is followed through a reload" only_lists twin_a_work 8

echo $$ >$bt/pid
echo both >$bt/privilege
echo 0-7fffffffffff read_zero >$bt/filter
trace_zeroes
check "a range of user addresses keeps user code" grep -q '^[0-9]* [0-9]* /.*busybox$' $bt/functions
check "beside the kernel's function" [ "$(calls_of read_zero)" = 20 ]
echo kernel >$bt/privilege
echo all >$bt/pid

stop=options/trace_stop
refuses $stop '1000-1fff 3000-3fff 5000-5fff' 'takes 3 address ranges; this CPU takes 2'
refuses $stop :mod:not_yet 'the module of ":mod:not_yet" is not loaded'
refuses $stop no_such_function 'trace_stop: no function matches'
refuses $stop 2000-1000 'ends before it starts'
refuses $stop 8000000000000000-ffffffffffffffff 'not canonical'
refuses $stop '!0-7fffffffffff' 'not canonical'

echo read_zero >$bt/filter
for stops in __x64_sys_getpgid '__x64_sys_getpgid :mod:twin_a'; do
	echo "$stops" >$bt/$stop
	begin
	read_zeroes 20
	check "$stops: nothing is lost before the stop" only_lists read_zero 20
	bin/fail_calls 121
	read_zeroes 30
	end
	check "$stops: the stop is told" verdict_is 'no \(TraceStop: 1\)'
	check "$stops: and nothing counts after it" [ "$(calls_of read_zero)" = 20 ]
done
check "the scope names the stops" grep -q ", trace_stop $stops\$" $bt/edges
echo known_work >$bt/$stop
check "selftest ignores both lists while paused" [ "$(head -n 1 $bt/selftest)" = pass ]
check "no write to an MSR faulted" [ "$(theirs gps)$(theirs errors)" = 00 ]
check "the module unloads with both set" rmmod brtally
