# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154 # the kernel's command line has $reads
# The commands of the README and of the reference, each page with the module as it is when loaded.
# guide.sh sources this.
. tests/guest/lib.sh

reference=/work/docs/reference

# Usage: runs <COMMANDS
# What they print is left for prints().
runs() {
	cat >"$tmp/page.sh"
	[ -s "$tmp/page.sh" ] && sh -e "$tmp/page.sh" >"$tmp/output" 2>&1 && return
	tail "$tmp/output" | sed 's/^/# /'
	return 1
}

# Usage: page_runs PAGE [NUMBER]
page_runs() {
	commands_of "$@" | runs
}

unload() {
	[ ! -d /sys/module/bugs ] || rmmod bugs
	rmmod brtally
}

reload() {
	unload && insmod /brtally.ko && insmod bugs.ko
}

# Usage: reproducer COMMAND
reproducer() {
	printf '#!/bin/sh\n%s\n' "$1" >~/reproducer
	chmod +x ~/reproducer
}

# Usage: typed <TEXT, which prints what follows each prompt
typed() {
	sed -n 's/^\$ //p'
}

shorten() {
	sed "s/count=100000/count=$reads/"
}

reload
{ commands_of README.md 3 && typed <README.md; } | shorten >"$tmp/readme"
check "README: its commands run" runs <"$tmp/readme"
check "README: the selftest passes" prints '^pass'
check "README: each read is counted" prints "^functions:$reads [0-9]+ read_zero\$"
echo >$bt/clear
shorten <demo.sh >"$tmp/demo"
check "make demo's script runs" runs <"$tmp/demo"
check "it counts the same" prints "^functions:$reads [0-9]+ read_zero\$"
check "it shows the README's commands" \
	[ "$(typed <"$tmp/output" | sed 's| 2>/dev/null||')" = "$(grep -v selftest "$tmp/readme")" ]

echo >$bt/clear
commands_of docs/emulator.md | sed 's|^tests/vm/run |sh |' >"$tmp/emulator"
check "emulator: its script runs" runs <"$tmp/emulator"
check "emulator: the counts agree" prints '^exact$'

(cd $bt && typed <$reference/files.md | sh 2>&1) | sed -n 's/^\[.*\] //p' >"$tmp/refusal"
check "files: the refusal reads as shown" grep -qFf "$tmp/refusal" $reference/files.md

reload
reproducer 'cat /proc/version'
check "scope: its commands run" page_runs $reference/scope.md
check "scope: the reproducer is traced" grep -qE '^1 [0-9]+ version_proc_show$' $bt/functions
check "scope: in that scope" prints '^# scope: tasks [0-9]+,.* contexts task,'

reload
check "filter: its commands run" page_runs $reference/filter.md
check "filter: the words are in force" \
	[ "$(cat $bt/filter $bt/options/trace_stop | xargs)" = 'tcp_* !tcp_poll :mod:e1000e out_of_memory' ]

reload
reproducer 'echo warn >/sys/kernel/debug/bugs'
check "flight: its commands run" page_runs $reference/flight.md
check "flight: a window is kept" prints '^running; kept window 1: '
check "flight: it has the cause" prints ' taken choose\+'

reload
reproducer '/work/bin/failing_ioctl 64 22'
check "triggers: the commands for an errno run" page_runs $reference/triggers.md 2
check "triggers: they keep a window" prints '^# window 1, .* returned EINVAL$'
check "triggers: it has the check" prints ' taken choose\+'

modules=/lib/modules/$(uname -r)
mkdir -p "$modules" && cp /brtally.ko "$modules" && echo brtally.ko: >"$modules/modules.dep"
for block in 1 3; do
	unload
	check "triggers: modprobe of block $block" page_runs $reference/triggers.md $block
	check "triggers: it arms the recorder" [ "$(cat $bt/mode $bt/status | xargs)" = 'flight running' ]
done

reload
begin
read_zeroes 3
end
ptemu save saved && mv saved/cpu0 folder
check "decode: the commands for a trace folder run" page_runs $reference/decode.md 1
check "decode: they give names" prints '^[0-9]+ [a-z_0-9]+\+0x[0-9a-f/x]+ [a-z_0-9]+$'
check "decode: and packets" prints '^[0-9a-f]{8} psb$'

# Only a soak brings perf, which is slow here.
[ -e perf ] || exit 0
cp perf /usr/bin
cp /bin/busybox true && echo '#!/work/true' >app && chmod +x app
check "decode: the commands for perf run" page_runs $reference/decode.md 2
check "decode: they show user code" prints '^[0-9]+ [0-9]+ true$'
check "decode: and the kernel's calls" prints '^[0-9]+ do_syscall_64\+0x[0-9a-f/x]+ [a-z_0-9]+$'
