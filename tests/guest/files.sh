# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The control files, with good and bad input.
. tests/guest/lib.sh

reads() {
	[ "$(cat "$bt/$1")" = "$2" ]
}

# Usage: takes FILE TEXT VALUE
takes() {
	printf '%b' "$2" >"$bt/$1" && reads "$1" "$3"
}

check "loading allocates nothing" [ "$(ours memory_bytes)" = 0 ]
check "loading claims nothing" perf record -q -o "$tmp/data" -e intel_pt//k -a true
check "status is paused" grep -q '^paused' $bt/status
for view in edges branches functions calls; do
	check "$view is empty and exact" \
		[ "$(sed '1!{/^#/d;}' $bt/$view)" = '# exact: yes' ]
done
check "caps describes the CPU" grep -qx 'topa_multiple_entries 1' $bt/caps
check "only root has access to any file" [ -z "$(find $bt -type f -perm +077)" ]

check "the buffer is 4 MiB" reads buffer_size_kb 4096
check "a size with blanks and CRLF" takes buffer_size_kb '\r\n 1024 \r\n\r\n' 1024
check "a size in hex" takes buffer_size_kb 0X800 2048
check "a size with a leading zero is decimal" takes buffer_size_kb 01024 1024
check "a small size is rounded up" takes buffer_size_kb 4 512
for size in 0 -1 1048577 18446744073709551616 4k '1 2'; do
	check "the size $size is refused" refused buffer_size_kb "$size" Invalid "\"$size\" is not"
done
check "a size beyond the memory is refused" refused buffer_size_kb 1048576 memory 'half the memory'
check "refusals change nothing" reads buffer_size_kb 512
check "nonsense is refused" refused enable 'only\n' Invalid '"only" is not'
check "refused text stays text" refused enable 'a\nb\033' Invalid '"a\\nb\\e" is not'
check "a NUL is refused" refused enable '1\00001' Invalid NUL
check "a huge write is refused" refused enable "$(printf '%5000s' 1)" 'too long' 4096
check "a report is read-only" refused stats 1 Invalid read-only

check "ON enables" takes enable ' ON\r\n' 1
check "enabling twice is harmless" takes enable 1 1
check "status is running" reads status running
check "the size is fixed while running" refused buffer_size_kb 1024 busy 'write 0 to enable'
read_zeroes 700
check "a read while running has all so far" [ "$(calls_of read_zero)" = 700 ]
check "selftest passes while running" [ "$(head -n 1 $bt/selftest)" = pass ]
echo >$bt/clear
read_zeroes 30
check "off pauses" takes enable off 0
read_zeroes 500
echo 1 >$bt/enable
read_zeroes 4
end
check "clear forgets, a pause skips, and a resume adds" [ "$(calls_of read_zero)" = 34 ]

cat $bt/edges $bt/stats >"$tmp/before"
check "selftest passes while paused" [ "$(head -n 1 $bt/selftest)" = pass ]
# Only its own loop has known counts, so the flips must strike there.
loop=0x$(sed -n 's/ t known_work\s.*//p' /proc/kallsyms)
after=0x$(sort /proc/kallsyms | sed -n '/ t known_work\s/{n;s/ .*//p;}')
ptemu set flip_from="$loop" flip_size=$((0x${after#0xffffffff} - 0x${loop#0xffffffff}))
for bit in 200000 200001 200002; do
	ptemu set flip_tnt=$bit
	check "selftest fails if TNT bit $bit is flipped" [ "$(head -n 1 $bt/selftest)" = fail ]
done
check "selftest leaves the counts alone" sh -c "cat $bt/edges $bt/stats | cmp - '$tmp/before'"

begin
sleep 3
end
check "an idle machine's decoder runs few slices" [ "$(ours slices)" -lt 1500 ]

# A new instance, whose hooks are not yet attached.
rmmod brtally
insmod /brtally.ko max_records=1024
echo 0 >/proc/sys/kernel/ftrace_enabled
begin
end
check "without its hooks it says so" verdict_is 'no .*code may have changed unseen'
check "and names one" grep -q '^# cannot watch __text_poke' $bt/functions
echo 1 >/proc/sys/kernel/ftrace_enabled
begin
read_zeroes 1
end
check "a full table says so" verdict_is 'no \(full table: [0-9]+\)'
check "and holds lower bounds" edges_are_lower_bounds

echo 1 >$bt/enable
check "rmmod works while tracing" rmmod brtally
check "and stops every CPU" [ "$(theirs tracing)" = 0 ]

check "decoder_size_mb refuses 0" sh -c '! insmod /brtally.ko decoder_size_mb=0 2>/dev/null'
insmod /brtally.ko decoder_size_mb=1
begin
ls -lR /proc/sys >/dev/null
end
check "a small decoder runs out of room" [ "$(ours cache_evictions)" -gt 0 ]
check "and stays exact" is_exact

echo integrity >/sys/kernel/security/lockdown 2>/dev/null ||
	{ mount -t securityfs none /sys/kernel/security && echo integrity >/sys/kernel/security/lockdown; }
check "lockdown stops writes" sh -c "! echo 1 2>/dev/null >$bt/enable"
echo confidentiality >/sys/kernel/security/lockdown
check "confidential lockdown stops reads" sh -c "! cat $bt/edges 2>/dev/null"
