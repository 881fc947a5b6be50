# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Sourced by tests, on the host and in guests.

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# Usage: check WHAT COMMAND...
check() {
	check_name=$1
	shift
	if "$@"; then
		printf 'ok - %s\n' "$check_name"
	else
		printf 'not ok - %s\n# failed: %s\n' "$check_name" "$*"
	fi
}

# Usage: build TARGET...
# Tests run side by side, and their programs share objects.
build() {
	flock Makefile make -s "-j$(nproc)" "$@"
}

# Usage: commands_of PAGE [NUMBER]
# Prints the sh blocks of a Markdown page, or only the one with that number, from 1.
commands_of() {
	awk -v wanted="${2-}" '
		/^```/ { copy = $0 == "```sh" && (++n == wanted || wanted == ""); next }
		copy { print; found = 1 }
		END { exit !found }' "$1"
}

# Usage: skip WHAT WHY
skip() {
	printf 'ok - %s # SKIP %s\n' "$1" "$2"
}
