# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# How `brtally record` treats the module, its command and the file system.
. tests/guest/lib.sh

cd "$tmp" || exit

settings() {
	(cd $bt && find . -type f -perm -600 | cut -c 3- | grep -vxE 'enable|error_log|ring' | sort)
}

state() {
	for file in $(settings) enable; do
		echo "$file $(grep -v '^#' "$bt/$file" | xargs)"
	done
}

is_restored() {
	state | diff state.before -
}

# Usage: ends STATUS ERROR_PATTERN ARGUMENT...
ends() {
	wanted=$1 pattern=$2
	shift 2
	brtally "$@" >out 2>err
	status=$?
	[ $status = "$wanted" ] && grep -qE -- "$pattern" err && return
	echo "# status $status: $(cat err)"
	return 1
}

# Usage: has CAPTURE VIEW PATTERN
has() {
	brtally report --no-lines "$1" "$2" >view && grep -qE -- "$3" view
}

# Usage: nothing_is_at NAME
nothing_is_at() {
	[ "$(echo "$1"*)" = "$1*" ]
}

commands_of /work/captures.md | sh >manual 2>&1
check "the manual's commands verify a capture" grep -q 'libipt agree' manual
check "and write the others" [ "$(grep -cE 'wrote (run2|bug|/tmp/run3); exact: yes' manual)" = 3 ]
echo >$bt/clear

echo task >$bt/contexts
echo 'default errno:EIO' >$bt/stop_on
echo 1 >$bt/pid
echo 512 >$bt/buffer_size_kb
state >state.before

check "record gives its command's status" ends 7 'wrote one; exact: yes' record -o one -- sh -c 'exit 7'
check "and keeps it" has one info '^status 7$'
check "other settings stay in force" has one settings '^contexts task$'
check "a capture is private" [ "$(stat -c %a one one/* | sort -u | xargs)" = '600 700' ]
check "there is a flag for every setting" \
	[ "$(brtally report one settings | cut -d ' ' -f 1 | sort)" = "$(settings)" ]
check "counts for one context cannot be verified" ends 3 'cannot verify.*contexts' verify one

# shellcheck disable=SC2016 # the command expands it
check "Ctrl-C ends the command" ends 130 'wrote one' record -o one/ --contexts both --cpus 0 \
	--cpus 1 --filter 'vfs_*' --stop-on oops --buffer-size-kb 1024 --tsc --poll=0 --no-trace \
	--interval-ms 50 -- sh -c 'kill -INT $PPID; exec sleep 60'
check "the flags were in force" [ "$(brtally report one settings | grep -cxE \
	'cpus 0-1|filter vfs_\*|stop_on oops|options/tsc 1|options/poll 0|interval_ms 50')" = 6 ]
check "the settings are back" is_restored
check "the capture that was there has moved" has one.old info '^status 7$'
check "without raw trace there is no verifying" ends 3 'no raw trace' verify one

brtally record -o all -a --contexts both --ret-compression=off 2>err &
until [ "$(cat $bt/enable)" = 1 ]; do :; done
check "a second recorder is refused" ends 1 'another brtally' record -o second -- true
kill $!
check "-a records until a signal comes" wait $!
check "it traced every task" has all functions '^# scope: tasks all'
check_verify all

check "user code" ends 0 'exact: yes' record -o user --contexts both --privilege both -- true
check_verify user
check "its files are listed" has user objects '^file [0-9a-f]{40} /bin/busybox$'

check "a trace can be cut" ends 0 'raw trace is cut' record -o cut --contexts both \
	--max-trace-mb 1 -- dd if=/dev/zero of=/dev/null bs=1 count=5000
check "the counts are whole" has cut functions '^5000 [0-9]+ read_zero$'
check "verify says what it lacks" ends 3 'lacks some trace' verify cut

check "flight mode, with a trigger" ends 1 'wrote flown' record -o flown --mode flight \
	--stop-on errno:ENOTDIR --log-lines 0 -- cat /bin/sh/x
check "it keeps the window" has flown history '^# window 1, .* returned ENOTDIR$'
check "the settings are back" is_restored
echo flight >$bt/mode
check "and so are the default triggers" grep -qx panic $bt/stop_on
echo count >$bt/mode

mkdir mine
: >mine/file
check "a folder of other files is refused" ends 1 'no capture' record -o mine -- true
check "so is a bad value" ends 1 'cpus: "99" is not' record -o bad --tsc --mode flight --cpus 99 true
check "and a command that is not there" ends 127 'cannot run' record -o bad -- no-such-command
check "or cannot be run" ends 126 'cannot run' record -o bad -- mine/file
check "these leave nothing behind" nothing_is_at bad
check "and change nothing" is_restored

mkdir small
mount -t tmpfs -o size=32k small small
check "a full disk is reported" ends 1 'No space left' record -o small/run -- true
check "it leaves nothing behind" nothing_is_at small/run
check "the settings are back" is_restored
umount small
sed '/^#/d' $bt/edges >earlier
check "the counts stay in the module" [ -s earlier ]
check "the next record saves them first" ends 0 'now in next.before' record -o next -- true
check "all of them" sh -c 'brtally decode --edges next.before 2>/dev/null | cmp - earlier'
check "the module is left empty" ends 1 'holds no counts' save empty

mount -t tmpfs -o size=32k small small
# shellcheck disable=SC2016 # the command expands it
check "a flight recording that meets a full disk" ends 1 "mode is not put back to 'count'" \
	record -o small/run --mode flight --buffer-size-kb 1024 --filter 'vfs_*' --cpus 0 --cyc \
	--contexts both -- taskset 1 sh -c 'echo unsaved >$0/marker' $bt
umount small
check "can still be saved" ends 0 'wrote kept' save kept
check "with its history" has kept history ' marker unsaved$'
check "and under its filter" [ "$(brtally report kept functions | grep -v '^#' |
	sed 's/.* vfs_.*/vfs/' | uniq)" = vfs ]

echo count >$bt/mode
echo 512 >$bt/buffer_size_kb
echo >$bt/filter
check "the other settings are back" is_restored
echo flight >$bt/mode
echo $$ >$bt/pid
echo 1 >$bt/enable
echo earlier >$bt/marker
end
echo 1 >$bt/pid
check "a bad value, after earlier results were saved" ends 1 'now in retry.before' \
	record -o retry --buffer-size-kb 1024 --cpus 99 -- true
echo present >$bt/window
check "the next try" ends 1 'wrote retry' record -o retry --stop-on errno:ENOTDIR --log-lines 0 \
	-- cat /bin/sh/x
check "leaves them where they are" has retry.before history ' marker earlier$'
check "it keeps the trigger's window, whatever window was" has retry history '^# window 1, .* ENOTDIR$'
check "which is back" grep -qx present $bt/window
echo $$ >$bt/pid
echo 0 >$bt/options/log_lines
echo errno:ENOTDIR >$bt/stop_on
echo 1 >$bt/enable
cat /bin/sh/x 2>/dev/null
echo later >$bt/marker
end
check "with a kept window and a present one" ends 0 'now in two.before-present' record -o two -- true
check "the kept one is saved" has two.before history '^# window 1, .* ENOTDIR$'
check "and so is the present one" has two.before-present history ' marker later$'
check "which needs no capture of its own otherwise" nothing_is_at retry.before-
echo 1 >$bt/pid
echo 64 >$bt/options/log_lines
echo 'default errno:EIO' >$bt/stop_on
echo all >$bt/window
echo count >$bt/mode

echo mine >kept/vmcore.zst
check "a capture with a file of the user's moves" ends 0 'wrote kept' record -o kept --no-trace true
check "but is not replaced" ends 1 'holds more than a capture' record -o kept --no-trace true
check "so the file stays" grep -qx mine kept.old/vmcore.zst
rm kept.old/vmcore.zst
check "without it, it is replaced" ends 0 'wrote kept' record -o kept --no-trace true

# 40 is a real-time signal.
for signal in 10 12 14 24 40; do
	# shellcheck disable=SC2016 # the command expands it
	check "signal $signal goes to the command" ends $((128 + signal)) "wrote signal$signal" \
		record -o signal$signal --no-trace -- sh -c 'kill -$0 $PPID; exec sleep 60' $signal
	check "and the module is handed back" is_restored
	end
done

cat >late <<END
(while read -r on <$bt/enable && [ \$on = 1 ]; do :; done; kill \$PPID) &
exit 7
END
check "a signal while the capture is written changes nothing" ends 7 'wrote struck' \
	record -o struck --no-trace -- sh late

brtally top >/dev/null &
until [ "$(cat $bt/enable)" = 1 ]; do :; done
kill -USR1 $!
wait $! 2>/dev/null
check "top hands it back after such a signal too" is_restored

echo 1 >$bt/enable
check "a module that is tracing is left alone" ends 1 'tracing already' record -o busy -- true
check "but it can be saved" ends 0 'wrote live' save live
check "and goes on" [ "$(cat $bt/enable)" = 1 ]
end
check "only root can trace" sh -c 'su nobody -c "brtally save x" 2>&1 | grep -q "only root"'
rmmod brtally
check "a missing module is named" ends 1 'modprobe brtally' record -o none -- true
