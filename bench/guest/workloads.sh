# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Usage: sh workloads.sh prepare|system|network|files
# Work for a guest's kernel. `prepare` comes first, and needs the modules of bench/lib.sh.
set -e
exec >/dev/null

case $1 in
prepare)
	ip link set lo up
	httpd -h /
	for module in crc16 crc32c_generic mbcache jbd2 ext4; do
		insmod $module.ko
	done
	insmod brd.ko rd_nr=1 rd_size=65536
	mke2fs /dev/ram0
	mkdir /mnt
	# The first use of some things patches the kernel's text.
	mount -t ext4 /dev/ram0 /mnt
	umount /mnt
	sh "$0" network
	;;
system)
	dd if=/dev/zero of=/dev/null bs=1 count=10000 2>&1
	find /sys/devices/system /proc/sys -print0 | xargs -0 ls -ld | sort | wc
	cat /proc/[0-9]*/stat /proc/meminfo /proc/interrupts 2>&1 || true
	tar -c -C / usr/bin/ptemu bin/busybox | tar -x -C /tmp
	;;
network)
	for _ in $(seq 12); do
		wget -q -O /dev/null http://127.0.0.1/bin/busybox 'http://[::1]/init' \
			'http://[::1]/etc/group'
		ping -q -A -c 20 127.0.0.1
		netstat -tn
	done
	;;
files)
	mount -t ext4 /dev/ram0 /mnt
	cd "$(mktemp -d /mnt/XXXXXX)"
	for name in $(seq 500); do
		echo "$name" >"file$name"
	done
	cp -a /bin/. .
	sync
	echo 2 >/proc/sys/vm/drop_caches
	cat file* busybox
	chmod 600 file*
	rm file*[05]
	cd /
	umount /mnt
	;;
esac
