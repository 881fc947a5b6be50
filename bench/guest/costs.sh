# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Prints what the module costs, in instructions of the guest's kernel. It needs one CPU.
set -e

sh workloads.sh prepare
cd /sys/kernel/debug/brtally
ptemu set instructions=1
# On a busy host NMIs seem slow, and would pay for saying so.
echo 1000000000000 >../x86/nmi_longest_ns

# Usage: row WHAT NUMBER
row() {
	printf '  %-58s %12s\n' "$1" "$2"
}

# Usage: field KEY <KEY_VALUE_LINES
field() {
	awk -v key="$1" '$1 == key { print $2 }'
}

# Usage: ratio A B
ratio() {
	awk "BEGIN { printf \"%.3f\", ($1) / ($2) }"
}

# Usage: run WORKLOAD
# The decoder catches up while the CPU idles.
run() {
	ptemu clear
	sh /work/workloads.sh "$1"
	sleep 0.3
	ptemu instructions >/tmp/counted
	kernel=$(field kernel </tmp/counted) traced=$(field traced </tmp/counted)
	longest=$(field longest_irqs_off </tmp/counted)
}

echo "A cycle around one system call"
# shellcheck disable=SC2046 # five numbers
set -- $(/work/count cycle)
row clear "$1"
row enable "$2"
row "the system call" "$3"
row disable "$4"
row "reading branches" "$5"
row "in all" $(($1 + $2 + $3 + $4 + $5))

# Each interval ends with a flush, and a real CPU runs some 30 times as much in one.
echo 0 >interval_ms
for work in system network files; do
	echo "The workload '$work'"
	run $work
	row "not tracing: longest with interrupts off" "$longest"
	echo 1 >enable
	for round in 1 2 3; do
		run $work
		row "run $round: the decoder, for each traced instruction" \
			"$(ratio "$kernel - $traced" "$traced")"
		row "run $round: longest with interrupts off" "$longest"
	done
	pmis=$(ptemu stats | field pmis)
	row "a PMI, from the NMI's entry to its IRET (mean of $pmis)" \
		$(($(field nmi </tmp/counted) / pmis))
	ptemu clear
	row "flushing the decoder's counts" "$(/work/count read stats)"
	row "flushing: longest with interrupts off" "$(ptemu instructions | field longest_irqs_off)"
	echo 0 >enable
done

edges=$(grep -vc '^#' edges)
echo "Reading $(grep -vc '^#' branches) rows of branches, with $edges edges; $(head -n 1 edges)"
count=$(/work/count read branches)
row "in all" "$count"
row "for each edge" $((count / edges))

echo "A task switch, with a read and a write of a pipe"
base=$(/work/count switches)
row "not tracing" "$base"
echo 1 >enable
row "more when tracing all tasks" $(($(/work/count switches) - base))
echo 1 >pid
row "more when tracing neither task" $(($(/work/count switches) - base))
row "more when tracing one of the two" $(($(/work/count switches pid) - base))
echo 0 >enable
echo >pid
echo flight >mode
echo 1 >enable
row "more in flight mode" $(($(/work/count switches) - base))
