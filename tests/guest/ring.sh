# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The mapped ring and the working set.
. tests/guest/lib.sh

# Usage: start NAME HOW [GO], for a reader whose output goes to $tmp/NAME
start() {
	bin/ring_reader "$2" "$tmp/$1.ready" ${3:+"$3"} >"$tmp/$1" &
	until [ -e "$tmp/$1.ready" ] || ! kill -0 $!; do
		usleep 10000
	done
}

# Usage: sums_to_edges NAME
sums_to_edges() {
	awk '
		$1 == "clear" { delete sum }
		$1 == "edge" { sum[$2 " " $3] += $4 }
		END { for (edge in sum) print edge, sum[edge] }' "$tmp/$1" | sort >"$tmp/sum"
	[ -s "$tmp/sum" ] && sed '/^#/d' $bt/edges | sort | cmp - "$tmp/sum"
}

# Prints how often read_zero was entered between markers.
calls_by_marker() {
	awk '
		$1 == "symbol" && $3 == "read_zero" { number = $2 }
		$1 == "edge" && $5 == number && $3 == entry { calls += $4 }
		$1 == "marker" { printf "%s=%d ", $2, calls; calls = 0 }' \
		"entry=$(sed -n 's/ t read_zero$//p' /proc/kallsyms)" "$tmp/fast"
}

echo 100 >$bt/interval_ms
start fast read
echo 64 >$bt/ring_size_kb
start stalled read "$tmp/go"
start wild hold "$tmp/go"
echo $$ >$bt/pid
begin
read_zeroes 300
echo first >$bt/marker
sleep 0.3
read_zeroes 20
echo second >$bt/marker
echo 128 >$bt/ring_size_kb
sleep 0.3
end
check "edges is exact beside a stalled reader and one with wild tails" is_exact
check "a mapping alone holds the module" sh -c '! rmmod brtally 2>/dev/null'
: >"$tmp/go"
wait
check "a fast reader's records add up to edges" sums_to_edges fast
check "it has several intervals" [ "$(grep -c '^interval' "$tmp/fast")" -ge 3 ]
check "and loses none" grep -qx 'header 0 0' "$tmp/fast"
check "markers part the counts" [ "$(calls_by_marker)" = 'first=300 second=20 ' ]
check "a stalled reader learns what it missed" grep -qE '^lost [1-9][0-9]* [12]$' "$tmp/stalled"
check "also from the header" grep -qE '^header [1-9][0-9]* 2$' "$tmp/stalled"
check "and its counts still add up" sums_to_edges stalled
check "the data cannot be written" bin/ring_reader protect

echo 8192 >$bt/ring_size_kb
start late read
ptemu set ovf=20000
echo 1 >$bt/enable
read_zeroes 300
end
ptemu set ovf=0
wait
check "a late reader gets the earlier counts too" sums_to_edges late
check "and the gaps" [ "$(awk '$3 == "overflow" { n += $2 } END { print n }' "$tmp/late")" = \
	"$(ours lost_overflow)" ]

./example >"$tmp/example"
check "the manual's program stops at its failing attempt" grep -qx '# attempt 5 failed' "$tmp/example"
check "and has that attempt's branches alone" \
	[ "$(grep -E ' (__x64_sys|ksys)_lseek\+' "$tmp/example" | cut -d ' ' -f 1 | sort -u)" = 1 ]

# Usage: bits_of NAME
bits_of() {
	sed -n "s/ $1\$//p" "$tmp/set"
}

# Usage: phase COMMAND..., which runs in each of a few intervals, before some quiet ones
phase() {
	for _ in 1 2 3 4; do
		"$@" >/dev/null
		sleep 0.1
	done
	sleep 0.4
}

# Usage: in_turn NAME..., each of which must have run, and only after the one before
in_turn() {
	last=0
	for name; do
		before=$(bits_of "$name" | sed 's/1.*//')
		through=$(bits_of "$name" | sed 's/0*$//')
		echo "$(bits_of "$name") $name"
		[ ${#before} -ge "$last" ] && [ ${#through} -gt $((${#before} + 1)) ] || return
		last=${#through}
	done
}

echo $$ >$bt/pid
echo 100 >$bt/interval_ms
begin
phase read_zeroes 10
phase cat /proc/meminfo
phase cat /proc/loadavg
end
cp $bt/working_set "$tmp/set"
check "the bit strings show three phases" in_turn read_zero meminfo_proc_show loadavg_proc_show
check "working_set lists the functions that ran" \
	[ "$(sed '/^#/d; s/[01]* //' "$tmp/set" | sort | md5sum)" = \
	  "$(sed '/^#/d; /^[0-9]* 0 /d; s/[0-9]* [0-9]* //' $bt/functions | sort | md5sum)" ]
check "it has a bit for each interval" \
	grep -q "^# intervals: $(bits_of read_zero | tr -d '\n' | wc -c) of 100 ms" "$tmp/set"
check "a pause freezes it" sh -c "sleep 0.3; cmp $bt/working_set $tmp/set"
echo >$bt/clear
check "clear empties it" [ "$(grep -vc '^#' $bt/working_set)" = 0 ]
check "interval_ms refuses a tiny interval" refused interval_ms 1 'Invalid argument' 'from 10'
check "the module unloads once no ring is open" rmmod brtally
[ ! -e /sys/kernel/debug/kmemleak ] || check "nothing leaked" no_leaks
