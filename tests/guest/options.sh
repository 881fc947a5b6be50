# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC3028 # busybox has RANDOM
# Every packet option and value that the CPU takes, the refusals of the rest, and a storm of
# writes. Leaves CPU 0's traces in /out. $storms comes from the command line.
. tests/guest/lib.sh

cap() {
	sed -n "s/^$1 //p" $bt/caps
}

# Usage: members SET
members() {
	for bit in $(seq 0 15); do
		[ $(($1 >> bit & 1)) = 0 ] || echo "$bit"
	done
}

# Usage: work [READS]
work() {
	read_zeroes "${1-20}"
	usleep 2000
}

# Usage: trace_with 'OPTION=VALUE...' COMMAND...
# The first setting names the trace.
trace_with() {
	settings=$1
	shift
	for setting in $settings; do
		read -r old <"$bt/options/${setting%=*}"
		echo "$old" >"$tmp/old-${setting%=*}"
		echo "${setting#*=}" >"$bt/options/${setting%=*}"
	done
	begin
	"$@"
	end
	ptemu trace >"/out/${settings%% *}"
	case $settings in
	trace_stop*)
		check "$settings: the verdict says so" verdict_is 'no \(TraceStop: 1\)$'
		check "$settings: edges equals the emulator's count up to there" edges_match
		;;
	*) check "$settings: edges equals the emulator's count" is_exact ;;
	esac
	for setting in $settings; do
		cat "$tmp/old-${setting%=*}" >"$bt/options/${setting%=*}"
	done
}

write_to_trace() {
	insmod ptwrite.ko && rmmod ptwrite
}

# Usage: lists OPTION VALUE LIST
lists() {
	check "$1 $2 is refused, with the list $3" \
		refused "options/$1" "$2" Invalid "$1: this CPU does not take $2; it takes $3\$"
}

# What is traced must run on CPU 0.
taskset -p 1 $$ >/dev/null

trace_with ret_compression=0 work
trace_with ret_compression=1 work
trace_with tsc=1 work
trace_with "cr3_filter=$$" work
all='ret_compression=1 tsc=1'
for period in $(members "$(cap psb_periods)"); do
	trace_with "psb_period=$period" work $((100 << period))
done
for period in $(members "$(cap mtc_periods)"); do
	trace_with "mtc_period=$period mtc=1 tsc=1" work
done
for threshold in $(members "$(cap cycle_thresholds)"); do
	trace_with "cyc_threshold=$threshold cyc=1" work
done
[ "$(cap mtc)" = 0 ] || all="mtc=1 cyc=1 $all"
if [ "$(cap ptwrite)" = 1 ]; then
	trace_with ptwrite=1 write_to_trace
	trace_with ptwrite=0 write_to_trace
	all="$all ptwrite=1"
fi
if [ "$(cap power_event_trace)" = 1 ]; then
	ptemu set mwait=2
	trace_with power_events=1 usleep 100000
	all="$all power_events=1"
fi
trace_with "drop=0 $all" work
[ "$(cap num_address_ranges)" = 0 ] || trace_with trace_stop=read_zero work

case $(cap cpu) in
6/61/*)
	for option in mtc mtc_period cyc cyc_threshold psb_period ptwrite power_events; do
		lists $option 1 0
	done
	check "trace_stop is refused" refused options/trace_stop read_zero Invalid 'this CPU takes 0$'
	;;
6/94/*)
	lists cyc_threshold 14 0-13
	lists ptwrite 1 0
	lists power_events 1 0
	;;
6/122/*)
	lists mtc_period 4 0,3,6,9
	lists cyc_threshold 16 0-15
	lists psb_period 6 0-5
	lists psb_period 4294967296 0-5
	;;
esac

# Half of the values are ones that many files take.
write_some() {
	file=$1
	for _ in 1 2 3 4; do
		set -- 0 1 1 3 -1 15 16 255 4294967296 18446744073709551615 '' $$ all both user irq \
			flight count read_zero '!vfs_*' :mod:absent 0-1 1000-1fff 0-ffffffffffffffff \
			ffffffff80000000-ffffffffffffffff 7fffffffffff-ffff800000000000 $RANDOM
		[ $((RANDOM % 2)) = 0 ] || set -- 0 1 1 1 3 5 6 9 ''
		shift $((RANDOM % $#))
		! echo "$1" >"$file" || taken=$((taken + 1))
	done 2>/dev/null
}

ptemu clear
RANDOM=1 taken=0 running=0
for _ in $(seq "${storms:?}"); do
	# shellcheck disable=SC2044 # the names have no blanks
	for each in $(find $bt -type f); do
		end
		write_some "$each"
		! echo 1 2>/dev/null >$bt/enable || running=$((running + 1))
		write_some "$each"
	done
done
end
echo "# the storm: $taken values taken, $running enables"
check "the storm changed settings" [ $taken -gt 50 ]
check "and ran under them" [ $running -gt 15 ]
check "it raised no #GP and no operational error" [ "$(theirs gps) $(theirs errors)" = '0 0' ]
check "the module unloads" rmmod brtally
