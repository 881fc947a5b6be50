# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Leaves a trace folder in /out for each workload, and a perf.data. perf drives the trace
# unit, so that the emulator's own count is a check that owes nothing to brtally.
set -e

# Usage: record NAME EVENT_TERMS/MODIFIER ARGUMENT...
record() {
	name=$1 event=$2
	shift 2
	ptemu clear
	perf record -q --snapshot --no-buildid -o /tmp/perf.data -e "intel_pt/$event" "$@"
	ptemu save /tmp/saved
	mv /tmp/saved/cpu0 "/out/$name"
}

plain=noretcomp=1,tsc=0,mtc=0
# The emulator is slow beside its clock. This period gives an MTC for some 30 branch packets,
# as a real CPU does with period 3, which is the default of both perf and brtally.
timed=tsc=1,mtc=1,mtc_period=6

sh workloads.sh prepare
for work in system network files; do
	record $work "$plain/k" -a sh workloads.sh $work
done
record system-retcomp noretcomp=0,tsc=0,mtc=0/k -a sh workloads.sh system
record network-mtc "noretcomp=1,$timed/k" -a sh workloads.sh network
record network-cyc "noretcomp=1,$timed,cyc=1/k" -a sh workloads.sh network
record compiler "$plain/u" --per-thread ./cc1 -quiet -fpreprocessed -O2 input.i -o /dev/null

ptemu clear
perf record -qBN --no-bpf-event --kcore -m 64,8192 -o /out/perf -e "intel_pt/$timed/k" \
	sh workloads.sh system
ptemu edges >/out/perf/edges.txt
