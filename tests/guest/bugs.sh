# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Provokes each of $bugs, from the kernel command line. tests/e2e/bugs.test reads the console.
. tests/guest/lib.sh

sysctls=/proc/sys/kernel

# Usage: with FILE VALUE COMMAND...
with() (
	file=$1 usual=$(cat "$1")
	echo "$2" >"$file"
	shift 2
	"$@"
	echo "$usual" >"$file"
)

# In a process of its own, which an oops kills.
run() {
	echo "bugs: begin $bug" >/dev/kmsg
	sh -c "for name; do echo \$name >/sys/kernel/debug/bugs; done" - "$@"
}

# Usage: fatal SYSCTL NAME
fatal() {
	echo 1 >"$sysctls/$1"
	provoke "$2"
}

# The watchdogs are impatient only while it is their turn, since the host may be busy.
provoke() {
	case $1 in
	*_once) run "$1" "$1" "$1" ;;
	# A later task may get the memory of one that died at the same place.
	nulls) for _ in 1 2 3; do run null; sleep 0.2; done ;;
	kfence) with /sys/module/kfence/parameters/sample_interval 10 run kfence ;;
	hung_task) with $sysctls/hung_task_warnings 1 with $sysctls/hung_task_timeout_secs 1 run "$1" ;;
	soft_lockup) with $sysctls/nmi_watchdog 0 with $sysctls/watchdog_thresh 1 run "$1" ;;
	# The emulated cycle counter is slower than the TSC, and the detector needs three turns.
	hard_lockup)
		with /sys/module/bugs/parameters/stuck_ms 15000 with $sysctls/soft_watchdog 0 \
			with $sysctls/watchdog_thresh 1 run "$1"
		;;
	# Under CONFIG_PROVE_RCU the detector waits five seconds more.
	rcu_stall)
		with /sys/module/bugs/parameters/stuck_ms 11000 \
			with /sys/module/rcupdate/parameters/rcu_cpu_stall_timeout 3 run "$1"
		;;
	fatal_warn*) fatal panic_on_warn "${1#fatal_}" ;;
	fatal_null) fatal panic_on_oops null ;;
	fatal_hung_task) fatal hung_task_panic hung_task ;;
	fatal_soft_lockup) fatal softlockup_panic soft_lockup ;;
	fatal_hard_lockup) fatal hardlockup_panic hard_lockup ;;
	fatal_kasan) fatal panic_on_warn kasan ;;
	*) run "$1" ;;
	esac
}

echo on >$sysctls/printk_devkmsg
insmod /brtally.ko mode=flight enable && insmod bugs.ko || exit
# The crash kernel only has to show that it runs. It finds no root, and resets the machine.
[ ! -e vmlinuz ] ||
	bin/kexec_into crash vmlinuz /script 'console=ttyS0 nr_cpus=1 panic=-1 is_the_crash_kernel'

for bug in $(echo "${bugs-}" | tr , ' '); do
	# Clearing resets the rate limit. A panic needs no such help.
	case $bug in
	*panic) ;;
	*) echo >$bt/clear ;;
	esac
	provoke "$bug"
done
echo "bugs: begin nothing" >/dev/kmsg
