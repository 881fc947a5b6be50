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
# Reading `stats` decodes what is pending, so this covers all the work on its own trace.
run() {
	cat stats >/tmp/before
	ptemu clear
	sh /work/workloads.sh "$1"
	cat stats >/tmp/after
	ptemu instructions >/tmp/counted
	kernel=$(field kernel </tmp/counted) traced=$(field traced </tmp/counted)
	pmis=$(($(field pmis </tmp/after) - $(field pmis </tmp/before)))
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

for work in system network files; do
	echo "The workload '$work'"
	run $work
	row "longest with interrupts off, not tracing" "$longest"
	echo 1 >enable
	for round in first second; do
		run $work
		row "$round run: longest with interrupts off" "$longest"
		row "$round run: untraced for each traced instruction" \
			"$(ratio "$kernel - $traced" "$traced")"
	done
	row "an NMI for a PMI, from entry to IRET (mean of $pmis)" \
		$(($(field nmi </tmp/counted) / pmis))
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
