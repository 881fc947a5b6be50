# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Records each ./compiler-* on each input, for tests/e2e/order-llvm.test.
. tests/guest/lib.sh

for program in compiler-*; do
	while read -r name ms arguments; do
		# shellcheck disable=SC2086 # several words
		check "$program is recorded: $name" brtally record -o "/out/$program.$name" --no-trace \
			--privilege user --interval-ms "$ms" -- "./$program" $arguments
	done <runs
done
