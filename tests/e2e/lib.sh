# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Sourced by the tests that run the module in a guest.
. tests/lib.sh

# Brings build/guest/bin up to date. Each program appears whole, since other tests may be reading.
guest_programs() (
	mkdir -p build/guest/bin
	flock 9
	for source in tests/guest/*.c; do
		program=build/guest/bin/$(basename "$source" .c)
		[ -e "$program" ] && [ -z "$(find "$source" -newer "$program")" ] && continue
		if cc -O2 -Wall -Werror -o build/guest/new "$source"; then
			mv build/guest/new "$program"
		else
			rm -f "$program"
		fi
	done
) 9<tests/guest

# Usage: guest KERNEL SCRIPT [OPTION OF tests/vm/run]...
# Runs tests/guest/SCRIPT.sh, with the test modules and programs in its working directory.
# The kernel and $label go in front of the names of its checks.
guest() {
	guest_kernel=$1
	guest_script=$2
	guest_name=$1${label:+, $label}
	shift 2
	guest_programs
	for guest_module in tests/modules/*.c; do
		set -- -f "build/$guest_kernel/test-modules/${guest_module%.c}.ko" "$@"
	done

	guest_status=0
	tests/vm/run -k "$guest_kernel" -f tests -f build/guest/bin "$@" \
		"tests/guest/$guest_script.sh" >"$tmp/output" 2>&1 || guest_status=$?
	sed -E "s/^((not )?ok - )/\1$guest_name: /" "$tmp/output"
	check "$guest_name: $guest_script ran to its end, and the kernel did not complain" \
		[ "$guest_status" = 0 ]
}
