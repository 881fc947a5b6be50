# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC3028 # busybox has RANDOM
# Load, trace and unload, with hotplug and readers and writers of every file.
# The debug kernel's checks judge it. $rounds comes from the command line.
. tests/guest/lib.sh

# Usage: meddle SEED
meddle() {
	RANDOM=$1
	while [ ! -e "$tmp/stop" ]; do
		set -- $bt/* $bt/options/* $bt/enable $bt/enable
		shift $((RANDOM % $#))
		case $((RANDOM % 6)) in
		0 | 1) [ "$1" = $bt/selftest ] || head -c 9000 "$1" ;;
		2) echo 1 >"$1" ;;
		3) echo 0 >"$1" ;;
		4) echo 999999999999 >"$1" ;;
		5) echo $((RANDOM % 2)) >/sys/devices/system/cpu/cpu1/online ;;
		esac
		usleep 100000
	done >/dev/null 2>&1
}

unloaded=0
rmmod brtally
meddle 1 &
meddle 2 &
for round in $(seq "${rounds:?}"); do
	insmod /brtally.ko max_records=65536 || break
	echo 1 >$bt/enable
	read_zeroes $((round % 7 * 10))
	[ $((round % 5)) != 2 ] || { insmod twin_a.ko calls=5 && rmmod twin_a; }
	# An open file holds the module.
	until rmmod brtally 2>/dev/null; do
		usleep 10000
	done
	[ "$(theirs tracing)" != 0 ] || unloaded=$((unloaded + 1))
	[ $((round % 10)) != 0 ] || echo "# $round rounds"
done
: >"$tmp/stop"
wait
check "each of $rounds unloads stopped every CPU" [ "$unloaded" = "$rounds" ]
check "no write to an MSR faulted" [ "$(theirs gps)$(theirs errors)" = 00 ]
check "nothing leaked" no_leaks
