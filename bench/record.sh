# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Runs in a guest, and leaves a trace folder in /out for each workload. perf drives the trace
# unit, so that the emulator's own count is a check that owes nothing to brtally.
set -e

cat >/tmp/system <<'END'
dd if=/dev/zero of=/dev/null bs=1 count=10000
find /sys/devices/system /proc/sys | xargs ls -ld | sort | wc
cat /proc/[0-9]*/stat /proc/meminfo /proc/interrupts
tar -c /usr/bin | tar -x -C /tmp
END

cat >/tmp/network <<'END'
set -e
for round in $(seq 40); do
	wget -q -O /dev/null http://127.0.0.1/bin/busybox http://[::1]/init http://[::1]/etc/group
	ping -q -A -c 20 127.0.0.1
	netstat -tn
done
END

cat >/tmp/files <<'END'
set -e
mount -t ext4 /dev/ram0 /mnt
for round in 1 2; do
	mkdir /mnt/$round
	cd /mnt/$round
	for name in $(seq 500); do echo "$name" >"file$name"; done
	cp -a /bin/. .
	sync
	echo 2 >/proc/sys/vm/drop_caches
	cat file* busybox
	chmod 600 file*
	rm file*[05]
done
cd /
umount /mnt
END

# Usage: record NAME EVENT_TERMS/MODIFIER ARGUMENT...
record() {
	name=$1 event=$2
	shift 2
	ptemu clear
	perf record -q --snapshot --no-buildid -o /tmp/perf.data -e "intel_pt/$event" "$@" >/dev/null
	ptemu save /tmp/saved
	mv /tmp/saved/cpu0 "/out/$name"
}

plain=noretcomp=1,tsc=0,mtc=0
# The emulator is slow beside its clock. With this period its MTCs are about as many branches
# apart as a real CPU's with period 3, which is perf's default.
timed=noretcomp=1,tsc=1,mtc=1,mtc_period=6

record system "$plain/k" -a sh /tmp/system
record system-retcomp noretcomp=0,tsc=0,mtc=0/k -a sh /tmp/system

ip link set lo up
httpd -h /
sh /tmp/network >/dev/null
record network "$plain/k" -a sh /tmp/network
record network-mtc "$timed/k" -a sh /tmp/network
record network-cyc "$timed,cyc=1/k" -a sh /tmp/network

for module in crc16 crc32c_generic mbcache jbd2 ext4; do
	insmod $module.ko
done
insmod brd.ko rd_nr=1 rd_size=65536
mke2fs /dev/ram0 >/dev/null
mkdir /mnt
record files "$plain/k" -a sh /tmp/files

record compiler "$plain/u" --per-thread ./cc1 -quiet -fpreprocessed -O2 input.i -o /dev/null
