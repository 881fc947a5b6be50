# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The commands of docs/guide.md, as the page has them.
. tests/guest/lib.sh

awk -v to="$tmp/step" '/^```/ { copy = $0 == "```sh"; n += copy; next } copy { print >(to n) }' guide.md

# Usage: step NUMBER, which runs that block in this shell
step() {
	# shellcheck source=/dev/null
	. "$tmp/step$1" >"$tmp/output" 2>&1
	sed 's/^/# /' "$tmp/output"
}

# Usage: prints PATTERN
prints() {
	grep -qE "$1" "$tmp/output"
}

check "the page has the five blocks that this runs" [ "$(find "$tmp" -name 'step*' | wc -l)" = 5 ]
step 1
step 2
check "the move fails with EINVAL" prints 'Invalid argument'
check "it called do_move_mount once" prints '^1 [0-9]+ do_move_mount$'
step 3
check "the counts are exact" prints '^# exact: yes$'
check "a branch flipped" prints '^(1 0|0 1) do_move_mount\+0x[0-9a-f]+/0x[0-9a-f]+$'
flipped >"$tmp/shared"

# The good mount has moved, so this fails at another check: "from" is no mount point.
attempt good 2>/dev/null
flipped >"$tmp/unmounted"
check "another cause of EINVAL flips another branch" grep -qvxFf "$tmp/shared" "$tmp/unmounted"
check "and not that one" grep -qvxFf "$tmp/unmounted" "$tmp/shared"

step 4
check "with the cause removed, the move works and nothing flips" [ ! -s "$tmp/output" ]
step 5
check "the page cleans up" [ -z "$(cat "$tmp/output"; find /tmp -name 'demo-*')" ]
