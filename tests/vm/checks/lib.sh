# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Sourced by the emulator's own tests, which use no part of the module.
. tests/lib.sh

# Usage: bare_guest [OPTION OF tests/vm/run]... <SCRIPT
# The script has check, "counter NAME", and the user-space driver ./rtit once msr.ko is loaded.
bare_guest() {
	cc -O2 -Wall -Werror -static -o "$tmp/rtit" tests/vm/checks/rtit.c
	{
		cat tests/lib.sh
		# shellcheck disable=SC2016 # for the guest
		echo 'counter() { ptemu stats | sed -n "s/^$1 //p"; }'
		cat
	} >"$tmp/script"
	tests/vm/run -N -f "$tmp/rtit" -f "$(find "$(tests/vm/kernel 6.12)/modules/" -name 'msr.ko*')" \
		"$@" "$tmp/script"
	check "the guest ran to its end, and its kernel did not complain" [ $? = 0 ]
}

# Usage: libipt_agrees NAME
# NAME is a folder in $tmp that ptemu saved on one CPU.
libipt_agrees() {
	[ "$(wc -l <"$tmp/$1/cpu0/edges.txt")" -gt 50 ] &&
		build/brtally-ipt "$tmp/$1/cpu0" >"$tmp/edges" &&
		cmp "$tmp/edges" "$tmp/$1/cpu0/edges.txt"
}
