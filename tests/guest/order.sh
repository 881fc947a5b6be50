# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Records each ./phases* for tests/e2e/order.test.
. tests/guest/lib.sh

# Usage: record NAME PROGRAM PHASE...
record() {
	name=$1
	shift
	check "$name is recorded" \
		brtally record -o "/out/$name" --no-trace --privilege user --interval-ms 0 -- "$@"
}

if [ ! -e phases ]; then
	record by-lld ./phases-lld 0 1 2 0
	record by-ld ./phases-ld 0 1 2 0
	exit
fi

record first ./phases 0 1 2 0
record second ./phases 3 3
cp phases server
check "the page's record runs" sh -c "$(commands_of order.md | head -n 1) && mv run1 /out"
for name in kernel kernel-too; do
	insmod scoped.ko
	check "$name is recorded" brtally record -o /out/$name --no-trace --interval-ms 0 -- \
		sh -c "cat /proc/version >/dev/null; echo 0 >$bt/enable; echo 1 >$bt/enable
			echo 9 >/sys/module/scoped/parameters/from_task"
	rmmod scoped
done

# shellcheck source=tests/guest/top.sh
. tests/guest/top.sh
