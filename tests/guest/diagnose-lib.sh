# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Sourced by the tests of diff and blame.
. tests/guest/lib.sh

# Usage: step NUMBER, which runs that block of docs/guide.md
step() {
	commands_of guide.md "$1" | sh >out 2>err
	head -n 12 out | sed 's/^/# /'
}

# Usage: first_is_guilty, of the ranking in the file out
first_is_guilty() {
	line=$(grep -n -F 'if (READ_ONCE(expired))' tests/modules/race.c | cut -d : -f 1)
	sed '1,/^# SCORE/d' out | head -n 1 |
		grep -qE "^1.00 .* race_complete\+[^ ]* \[race\]  # [^ ]*race\.c:$line(: |\$)"
}
