# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# `brtally doctor` names each obstacle, and its advice removes it.
. tests/guest/lib.sh

cd "$tmp" || exit
modules=/lib/modules/$(uname -r)

# Usage: says STATUS PATTERN [USER]
says() {
	su "${3-root}" -c 'brtally doctor' >out 2>&1
	status=$?
	[ $status = "$1" ] && grep -qE -- "$2" out && return
	sed "s/^/# $status: /" out
	return 1
}

follow_advice() {
	sed -n 's/^ *to do: //p' out | sh >/dev/null
}

check "no headers" says 3 'to do: install linux-headers-6\.'
mkdir -p "$modules/build"
: >"$modules/build/Makefile"
check "no module" says 3 'to do: install brtally-dkms'
echo 'updates/dkms/brtally.ko.xz:' >"$modules/modules.dep"
check "a module that is not loaded" says 3 'to do: modprobe brtally'
insmod /brtally.ko
check "another user" says 3 'FAIL +only root' nobody

echo 0 >/proc/sys/kernel/ftrace_enabled
umount /sys/kernel/debug
check "ftrace that is off" says 3 'FAIL +ftrace is off'
check "and debugfs that is not mounted" grep -q 'FAIL .*/brtally is missing' out
follow_advice
check "after its advice the selftest passes" says 0 '^ok +the selftest'

begin
read_zeroes 7
check "a module that is tracing is left alone" says 0 'tracing now'
end
cat $bt/edges >before
check "a paused one is tested" says 0 '^ok +the selftest'
check "and keeps its counts" cmp before $bt/edges
echo flight >$bt/mode
check "flight mode stays" says 0 'in flight mode'
echo count >$bt/mode

mkfifo started finish
perf record -qBN --no-bpf-event --synth=no -e intel_pt//k -- sh -c 'echo >started; cat finish' \
	>/dev/null &
cat started >/dev/null
check "PT that perf holds" says 3 'FAIL .*perf is using it'
echo >finish
wait

ptemu set ovf=50000
check "a unit that loses trace" says 3 '^# exact: no \(overflow'
ptemu set ovf=0

rmmod brtally
echo 1 >/proc/sys/kernel/modules_disabled
check "a kernel that loads no modules" says 3 'FAIL .*no more modules'
echo integrity >/sys/kernel/security/lockdown
check "lockdown" says 3 'FAIL .*locked down'
