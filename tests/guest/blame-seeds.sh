# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# brtally blame on more runs of the race, and on each way that it can show.
. tests/guest/diagnose-lib.sh

race=/sys/kernel/debug/race

# Usage: blames MODULE_PARAMETERS ARGUMENT...
blames() {
	# shellcheck disable=SC2086 # several words
	insmod race.ko $1 || return
	shift
	brtally blame --module race.ko -l 3 "$@" >out 2>err
	rmmod race
	sed 's/^/# /' out
	first_is_guilty
}

for seed in 1 2 3 4 5; do
	check "a warning, seed $seed" blames seed=$seed -- sh -c "echo >$race"
done
check "a message" blames 'seed=1 warns=0 logs=1' -n 40 --fail-on 'dmesg:slot is lost' -- \
	sh -c "echo >$race"
check "an exit status" blames 'seed=1 warns=0' -n 40 --settle 0 -- sh -c "echo >$race; cat $race"
check "a hang" blames 'seed=1 warns=0' -n 40 --settle 0 --timeout 2 -- \
	sh -c "echo >$race; cat $race || sleep 600"
