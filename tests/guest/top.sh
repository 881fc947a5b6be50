# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# brtally top. It needs ./phases, from tests/guest/order/.
. tests/guest/lib.sh

# Usage: await PATTERN
await() {
	for _ in $(seq 600); do
		grep -q "$1" "$tmp/top" && return
		sleep 0.1
	done
	! cat "$tmp/top"
}

# Usage: start_top OPTION...
start_top() {
	: >"$tmp/top"
	brtally top "$@" >"$tmp/top" &
	top=$!
	await '^# SHARE'
}

# Usage: stop_top SIGNAL
stop_top() {
	kill "-$1" "$top"
	wait "$top" 2>/dev/null
}

is_handed_back() {
	[ "$(cat $bt/enable)" = 0 ] && ! grep -qv '^#' $bt/edges
}

# Usage: top_refuses PATTERN
top_refuses() {
	! brtally top -n 1 2>"$tmp/error" && grep -q "$1" "$tmp/error"
}

tables_add_up() {
	ours=$(awk '$3 == "ksys_read" { sum += $2 } END { print sum + 0 }' "$tmp/top")
	[ "$ours" -gt 1000 ] && [ "$ours" = "$(awk '$3 == "ksys_read" { print $2 }' $bt/functions)" ]
}

# Usage: has COUNT PATTERN
has() {
	[ "$(grep -c "$2" "$tmp/top")" = "$1" ] || ! cat "$tmp/top"
}

echo 100 >$bt/interval_ms
echo user >$bt/privilege
./phases &
spinner=$!
echo $spinner >$bt/pid
brtally top -n 4 -l 1 >"$tmp/top"
check "top -n ends by itself" [ $? = 0 ]
check "top prints that many exact tables" has 4 '^# exact: yes$'
check "top names user code by its ELF symbol" grep -qE '^100.00% +[0-9]+ spin \[phases\]$' "$tmp/top"
check "top writes no control codes to a file" has 0 "$(printf '\033')"
check "top leaves the module as it was" is_handed_back

mkdir -p /dev/pts
mount -t devpts devpts /dev/pts
./bin/on_terminal 9 brtally top -n 2 >"$tmp/top"
check "on a terminal, each table starts a screen" has 2 "$(printf '\033')\[H"

./bin/on_terminal 9 sh -c 'stty cols 26; exec brtally top -n 2' >"$tmp/top"
check "and rows are cut to its width" grep -qE '^100.00% +[0-9]+ spin .$' "$tmp/top"

brtally top | head -n 1 >/dev/null
check "top hands the module back when its reader leaves" is_handed_back

begin
sleep 0.3
brtally top -n 1 >"$tmp/top"
check "top watches a module that is tracing" has 1 ' spin \[phases\]$'
check "it leaves out what ran before it" has 0 '^# \(interval [01]:\|fell behind: this includes\)'
check "and lets it trace on" [ "$(cat $bt/enable)" = 1 ]
end
echo >$bt/clear

ptemu set ovf=1000
start_top
check "top says when counts are not exact" await '^# exact: no (overflow: '
stop_top TERM
check "top hands the module back on a signal" is_handed_back
ptemu set ovf=0
kill $spinner

# The reads are those of a child that waits until top is watching.
echo kernel >$bt/privilege
echo 64 >$bt/ring_size_kb
mkfifo "$tmp/go"
sh -c ": <$tmp/go; exec dd if=/dev/zero of=/dev/null bs=1 count=300" 2>/dev/null &
reader=$!
echo $reader >$bt/pid
start_top -l 0
kill -STOP "$top"
: >"$tmp/go"
wait $reader
echo 0 >$bt/enable
echo 1 >$bt/enable
echo 0 >$bt/enable
kill -CONT "$top"
check "top says when it fell behind" await '^# fell behind: this includes [1-9]'
check "top says when tracing pauses" await '^# tracing has paused'
check "its tables still add up to the functions view" await ' ksys_read$'
check "and exactly so" tables_add_up
stop_top TERM
check "top keeps the counts if another has paused" tables_add_up
check "top does not touch paused results" top_refuses 'earlier results'
echo all >$bt/pid
check "unless it is told to" brtally top --clear -n 1 -l 5

# A full ring could drop the pause, so there is one short task to trace.
echo 8192 >$bt/ring_size_kb
sh -c ": <$tmp/go" &
reader=$!
echo $reader >$bt/pid
start_top
: >"$tmp/go"
wait $reader
end
echo 1 >$bt/enable
check "top shows a pause that is over" await '^# tracing has paused'
stop_top TERM
check "top lets it trace on if another has paused and resumed" [ "$(cat $bt/enable)" = 1 ]
end
check "and keeps those counts too" grep -qv '^#' $bt/edges
echo >$bt/clear

echo flight >$bt/mode
check "top needs counts" top_refuses 'flight mode'
echo count >$bt/mode
echo 0 >$bt/interval_ms
check "top needs intervals that end" top_refuses interval_ms
