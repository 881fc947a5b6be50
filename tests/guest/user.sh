# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# User code, and the CR3 filter.
. tests/guest/lib.sh

# Usage: trace COMMAND, in a shell that is the only one in pid
trace() {
	sh -c "echo \$\$ >$bt/pid; echo >$bt/clear; ptemu clear; echo 1 >$bt/enable; $1; true"
	end
	cp $bt/branches "$tmp"
}

# Usage: loops FILE TAKEN NOT_TAKEN
loops() {
	[ "$(sed -n "s|^\([0-9]* [0-9]*\) /work/$1+0x[0-9a-f]*\$|\1|p" "$tmp/branches" |
		grep -cx "$2 $3")" = 1 ] && return
	grep -F "$1" "$tmp/branches"
	return 1
}

# The debug kernel runs no 32-bit programs.
compat=loop-32bit
[ -e /proc/sys/abi/vsyscall32 ] || compat=''

for privilege in user both; do
	echo $privilege >$bt/privilege
	trace "./driver exec driver loop-100 loop-203 loop-100 $compat"
	check "$privilege: a dynamic program that forks and execs equals the emulator's count" is_exact
	check "$privilege: of two programs at one address, one has its own count" loops loop-100 198 2
	check "$privilege: and so has the other" loops loop-203 202 1
	[ -z "$compat" ] || check "$privilege: a 32-bit program has its count" loops $compat 76 1
done
check "the vDSO is named" grep -qE ' \[vdso\]\+0x[0-9a-f]+$' "$tmp/branches"
check "calls name both ends by file" \
	grep -qE '^2 /work/loop-100\+0x[0-9a-f]+ /work/loop-100\+0x[0-9a-f]+$' $bt/calls
check "both has kernel code too" grep -q ' do_syscall_64$' $bt/functions

echo user >$bt/privilege
trace "./driver dlopen ./loop-100.so ./loop-203.so ./loop-100.so >$tmp/addresses"
check "user has no kernel code" [ "$(grep -c '/0x' "$tmp/branches")" = 0 ]
check "plugins had one address in turn" [ "$(sort -u "$tmp/addresses" | wc -l)" = 1 ]
check "dlopen and dlclose are exact" is_exact
check "one plugin has its own count" loops loop-100.so 198 2
check "and so has the other" loops loop-203.so 202 1

trace './driver mremap code'
check "moved code is exact" is_exact
check "and sums under its file" loops code 98 2

trace './driver grow code'
check "code that grows over another file's is exact" is_exact
trace './driver split code'
check "and so is code that another file splits" is_exact

mkdir "$tmp/disk"
mount -t tmpfs none "$tmp/disk"
for how in anonymous mprotect poke write write-at-once in-place linked; do
	trace "./driver $how $tmp/disk/code"
	check "$how: rewritten code is a counted gap" verdict_is 'no \(unreadable code'
	check "$how: and no edge is invented" edges_are_lower_bounds
done

cp loop-100 "$tmp/disk/twice"
touch -r loop-100 "$tmp/disk/twice"
trace "cd $tmp/disk; ./twice; sleep 0.1; cat /work/loop-203 >twice; touch -r /work/loop-100 twice; ./twice"
check "two builds with one path and time do not mix" [ "$(grep -c '/twice$' $bt/functions)" = 2 ]
trace "./driver remove $tmp/disk/code"
check "a file that is only removed stays readable" is_exact
trace "./driver close $tmp/disk/code >$tmp/said"
check "a file that was open for writing is not held" grep -q unlocked "$tmp/said"

if [ -s overlay.ko ]; then
	(cd "$tmp/disk" && mkdir lower upper work merged && cp /work/loop-100 lower &&
		insmod /work/overlay.ko &&
		mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged)
	trace "$tmp/disk/merged/loop-100; umount $tmp/disk/merged"
	check "a file on overlayfs has its whole path" grep -qF "99 1 $tmp/disk/merged/loop-100+" "$tmp/branches"
fi

cp loop-100 "$tmp/disk/odd name"
trace "'$tmp/disk/odd name'; umount $tmp/disk"
check "a program that has ended does not hold its file system" rmdir "$tmp/disk"
check "its name stays one word" grep -q '^99 1 [^ ]*/odd\\040name+0x' "$tmp/branches"

echo all >$bt/pid
begin
./loop-100 | ./loop-203 | ./loop-100
end
check "without pid, all user code is traced" is_exact

echo 1 >$bt/pid
begin
sh -c "exec 3>$bt/pid"
echo >$bt/clear
end
check "a task that exits with pid open empties it" [ "$(cat $bt/pid)" = all ]
check "and the code of running programs can be read" verdict_is yes

sh -c ": >$tmp/ready; while [ ! -e $tmp/go ]; do :; done" &
until [ -e "$tmp/ready" ]; do
	usleep 10000
done
for privilege in user kernel; do
	echo $privilege >$bt/privilege
	echo $! >$bt/options/cr3_filter
	begin
	read_zeroes 10
	./loop-100
	usleep 50000
	end
	check "$privilege: the CR3 filter equals the emulator's count" is_exact
	check "$privilege: and leaves other processes out" \
		[ "$(grep -cE 'loop-100|read_zero' $bt/branches)" = 0 ]
done
: >"$tmp/go"
wait
check "the CR3 filter refuses a PID that is not there" \
	refused options/cr3_filter 4000000 'No such process' 'no process'
check "no write to an MSR faulted" [ "$(theirs gps)$(theirs errors)" = 00 ]
rmmod brtally
[ ! -e /sys/kernel/debug/kmemleak ] || check "nothing leaked" no_leaks
