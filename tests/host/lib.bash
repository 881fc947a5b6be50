# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the tests of the command.

# Usage: bytes HEX...
bytes() {
	printf '%b' "$(tr -d ' ' <<<"$*" | sed 's/../\\x&/g')"
}

# Usage: gives STATUS OUTPUT ERROR_PATTERN COMMAND...
gives() {
	local status=0

	timeout 60 "${@:4}" >out 2>err || status=$?
	# shellcheck disable=SC2053 # a pattern on purpose
	[[ $status = "$1" && $(<out) = "$2" && $(<err) = $3 ]] && return
	echo "# status $status"
	head -n 40 out err | sed 's/^/# /'
	return 1
}

# Usage: holds AWK_CONDITION
holds() {
	awk "BEGIN { exit !($1) }"
}

# Usage: best_seconds CHECK ARGUMENT...
# Prints the least CPU time of three runs of brtally, or nothing if one fails, or CHECK after it.
best_seconds() {
	local TIMEFORMAT=%3U+%3S

	: >seconds
	for _ in 1 2 3; do
		{ time brtally "${@:2}" >out 2>err; } 2>>seconds && eval "$1" || return
	done
	awk -F + 'NR == 1 || $1 + $2 < best { best = $1 + $2 } END { print best }' seconds
}

# Usage: program FUNCTIONS SIZE
# Function n is called fn, and lies at offset 4096 + n * SIZE.
program() {
	awk -v nr="$1" -v size="$2" 'BEGIN {
		for (i = 0; i < nr; i++)
			printf "f%d: .skip %d\n.size f%d, %d\n", i, size, i, size
	}' | as -o program.o && ld -e 0 --build-id -o program program.o
}
