# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Leaves captures in /out, which the host annotates and exports.
. tests/guest/lib.sh

turns=/sys/module/lines/parameters/turns

check "a module that comes and goes twice" brtally record --no-trace -o /out/gone -- sh -c \
	'insmod lines.ko turns=1000; rmmod lines; insmod twin_a.ko; insmod lines.ko turns=0; rmmod lines'
insmod lines.ko
check "a module that stays" brtally record --no-trace -o /out/run1 -- sh -c "echo 1000 >$turns"
for program in known-gcc known-clang; do
	check "$program" brtally record --no-trace -o "/out/$program.run" --privilege user -- "./$program"
done

insmod bugs.ko
check "a flight recording" brtally record -o /out/bug --mode flight --buffer-size-kb 64 -- \
	sh -c "echo 'a \"marker\"' >$bt/marker; echo 10 >$turns; echo freeze >/sys/kernel/debug/bugs"
grep -E ' (_text|param_attr_store)$' /proc/kallsyms >/out/kallsyms
