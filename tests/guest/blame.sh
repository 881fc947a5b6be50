# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# brtally blame on the race of the guide, and how it treats its runs.
. tests/guest/diagnose-lib.sh

step 1
step 6
cp -r bad /out/rebooted

state() {
	(cd $bt && cat enable mode pid stop_on interval_ms contexts && ls /tmp)
}

state >before
step 11
check "the guilty branch is first, with its file and line" first_is_guilty
check "and its source" grep -q 'race.c:[0-9]*: if (READ_ONCE(expired))' out
check "WARN_ON_ONCE() has failed several runs" [ "$(grep -c 'failed: WARNING.*race_audit' err)" -ge 2 ]
check "the counts are exact" grep -qx '# exact: yes' out

# Usage: ends STATUS ERROR_PATTERN ARGUMENT...
ends() {
	wanted=$1 pattern=$2
	shift 2
	brtally blame "$@" >out 2>err
	status=$?
	[ $status = "$wanted" ] && tr '\n' ' ' <err | grep -qE -- "$pattern" && return
	echo "# status $status: $(cat err)"
	return 1
}

check "only passes are not ranked" ends 3 '2 runs passed and 0 failed' -n 2 --stop-on none -- true
check "and nothing is printed" [ ! -s out ]

cat >runs <<'END'
echo >>count
echo "this is run $(wc -l <count)"
case $(wc -l <count) in
1) echo 'BUG: only a program says so' >/dev/kmsg ;;
2) exit 7 ;;
3) echo 'foo: request timed out' >/dev/kmsg ;;
4) sleep 600 & echo $! >sleeper; wait ;;
5) (sleep 0.1; echo 'bar: deferred' >/dev/kmsg) & ;;
6) kill -INT $PPID; sleep 600 ;;
esac
END
check "a run fails by its status, the log or its time; Ctrl-C ends them" ends 0 \
	'^[^0-9]*2 failed: exit status 7 .*3 failed: foo: .*4 failed: it timed out .*5 failed: bar.*6 was int' \
	-n 9 -o kept --fail-on 'dmesg:foo.*timed out' --fail-on=DMESG:^bar --timeout 3 --settle 800ms \
	--command-only --stop-on none -- sh runs
check "those so far are ranked" grep -qx '# 4 of 5 runs failed' out
check "a timeout kills the children too" [ ! -e "/proc/$(cat sleeper)/exe" ]
check "-o keeps the captures" [ "$(cd kept && echo [!o]*)" = \
	'failed-002 failed-003 failed-004 failed-005 passed-001' ]
check "and the output" grep -qx 'this is run 3' kept/output-003
check "it does not mix them with older ones" ends 1 'kept: File exists' -o kept -- true
cat >late <<END
[ -e second ] || exec touch second
(while grep -q 1 $bt/enable; do :; done; kill -INT \$PPID) &
exit 1
END
check "Ctrl-C while the last run is saved loses nothing" ends 0 'run 2 failed' \
	-n 2 --command-only --stop-on none -- sh late
check "only failures are not ranked" ends 3 '0 runs passed and 2 failed' -n 2 --stop-on none -- false
check "a wrong file is refused at once" ends 1 'not a module' --module /bin/busybox --stop-on none true
check "a command that cannot be run" ends 126 'cannot run' --stop-on none -- ./runs
check "the module and /tmp are as they were" [ "$(state)" = "$(cat before)" ]
