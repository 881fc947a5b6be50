# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Crashes in flight mode, by the $bugs of the kernel command line. The crash kernel runs this
# script too, and leaves the dump for tests/e2e/kdump.test.
. tests/guest/lib.sh

if [ -e /proc/vmcore ]; then
	./makedumpfile -l -d 31 /proc/vmcore /out/dump >"$tmp/log" 2>&1 || cat "$tmp/log"
	exit
fi

# shellcheck disable=SC2046 # one word each
{
	find / -xdev -type d
	find /init /script /bin/busybox /usr/bin/ptemu /work/makedumpfile /work/tests/lib.sh \
		/work/tests/guest/lib.sh /lib* $(find /usr/lib* -maxdepth 0 2>/dev/null) ! -type d
} | cpio -o -H newc >"$tmp/initrd" 2>/dev/null
bin/kexec_into crash vmlinuz "$tmp/initrd" "$(cat /proc/cmdline) nr_cpus=1 reset_devices" || exit
rm "$tmp/initrd"

event=/sys/kernel/tracing/events/raw_syscalls/sys_enter/enable
insmod bugs.ko || exit
echo 4096 >$bt/buffer_size_kb
echo flight >$bt/mode
echo "${stop_on-default}" >$bt/stop_on
echo 200 >$bt/options/log_lines
echo 1 >$bt/enable

mkfifo "$tmp/ran"
# CPU 1 runs code that is patched or gone by the time of the crash, and then rests.
# A BPF program that is still there must have its name too.
taskset 2 sh -c "echo 1 >$event; dd if=/dev/zero of=/dev/null count=3 2>/dev/null; echo 0 >$event
	insmod twin_a.ko calls=5; rmmod twin_a; insmod twin_b.ko calls=7
	bin/bpf_once stays 0 11 $tmp/ran & : <$tmp/ran
	echo 'on the other CPU' >$bt/marker" &
taskset -p 1 $$ >/dev/null
wait $!
for bug in $(echo "${bugs:?}" | tr , ' '); do
	echo "$bug" >/sys/kernel/debug/bugs
	# The worker has moved the window out of its spare once this returns.
	cat $bt/status
done
exit 1
