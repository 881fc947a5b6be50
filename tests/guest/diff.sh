# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# brtally diff between system calls that work and that fail.
. tests/guest/diagnose-lib.sh

step 1
step 6
check "the move fails with EINVAL" grep -q 'Invalid argument' err
step 7
brtally report good branches >good.txt
brtally report bad branches |
	awk 'NR == FNR { good[$3] = $0; next } $3 in good && good[$3] != $0 { print $3 }' good.txt - |
	grep '^do_move_mount+' >/out/check
check "one branch of do_move_mount() decides that" [ "$(wc -l </out/check)" = 1 ]
check "and it is in the first five lines" sh -c 'head -n 5 out | grep -qFf /out/check'
cp -r good /out

# Usage: finds FUNCTION GOOD_COMMAND BAD_COMMAND
finds() {
	# shellcheck disable=SC2086 # several words
	brtally record --no-trace -o good -- $2 >/dev/null 2>&1 &&
		! brtally record --no-trace -o bad -- $3 >/dev/null 2>&1 &&
		brtally diff good bad 2>/dev/null | head -n 5 >out && grep -q " $1+" out && return
	sed 's/^/# /' out
	return 1
}

# Each layout of memory has branches of its own, and these causes decide little code.
echo 0 >/proc/sys/kernel/randomize_va_space
mkdir -p /tmp/a /tmp/b/c
: >/tmp/file
check "rmdir: ENOTEMPTY" finds simple_empty 'rmdir /tmp/a' 'rmdir /tmp/b'
check "link: EXDEV" finds do_linkat 'ln /tmp/file /tmp/link' 'ln /tmp/file /tmp/demo-bad/link'
check "kill: ESRCH" finds '\(pid_task\|kill_pid_info[a-z_]*\)' 'kill -0 1' 'kill -0 4242'
check "sysctl: EINVAL" finds do_proc_dointvec_minmax_conv 'sysctl -w vm.swappiness=50' \
	'sysctl -w vm.swappiness=500'

brtally record --no-trace --contexts task -o other -- true 2>/dev/null
check "another scope is told of" sh -c 'brtally diff good other 2>&1 | grep -q "other has contexts"'
