# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A long run on PMIs alone, with the NMI watchdog on and off. Leaves evidence in /out.
. tests/guest/lib.sh

ptemu set untraced=1
echo 512 >$bt/buffer_size_kb
echo 0 >$bt/options/poll
for watchdog in 1 0; do
	echo $watchdog >/proc/sys/kernel/nmi_watchdog
	name="watchdog $watchdog"
	check "$name: the setting took" [ "$(cat /proc/sys/kernel/nmi_watchdog)" = $watchdog ]
	begin
	taskset 1 dd if=/dev/zero of=/dev/null bs=1 count=30000 2>/dev/null &
	taskset 2 sh -c 'find /sys/devices /proc/sys | wc -l; dd if=/dev/zero of=/dev/null bs=1 count=25000' \
		>/dev/null 2>&1
	wait
	end
	check "$name: the buffers wrapped ten times each" [ "$(ours buffer_wraps)" -ge 20 ]
	check "$name: no timer polled" [ "$(ours polls)" = 0 ]
	check "$name: edges equals the emulator's count" is_exact
	# One that rises during the watchdog's NMI gives no interrupt, but perf may pass it on.
	check "$name: stats has the emulator's PMIs" \
		between "$(theirs pmis)" "$(ours pmis)" $(($(theirs pmis) + $(theirs pmis_masked)))
	check "$name: stats has the emulator's bytes" [ "$(ours decoded_bytes)" = "$(theirs bytes)" ]
	check "$name: stats has the NMIs that ran untraced" \
		[ $(($(ours untraced_pmis) + $(ours lost_untraced_nmi))) = "$(theirs untraced_nmis)" ]
	for key in untraced_interrupts untraced_exceptions untraced_user_entries gps errors tracing; do
		check "$name: the emulator counts no $key" [ "$(theirs $key)" = 0 ]
	done
	ptemu save /out/$watchdog
	cp "$tmp/ours" /out/$watchdog/edges
	ptemu untraced >/out/$watchdog/untraced
done
cp /proc/kallsyms /out
