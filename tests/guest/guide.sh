# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The commands of docs/guide.md, as the page has them. diff.sh and blame.sh run blocks 6, 7 and 11.
. tests/guest/lib.sh

# Usage: step NUMBER, which runs that block in this shell
step() {
	commands_of /work/docs/guide.md "$1" >"$tmp/step"
	# shellcheck source=/dev/null
	. "$tmp/step" >"$tmp/output" 2>&1
	sed 's/^/# /' "$tmp/output"
}

# Usage: prints PATTERN
prints() {
	grep -qE "$1" "$tmp/output"
}

check "the page has the blocks that the tests run" [ "$(grep -cx '...sh' docs/guide.md)" = 11 ]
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

step 8
check "the log has the branch that led to the WARN" prints 'brtally: .* taken choose\+'
check "ahead of the report" prints 'WARNING: .* provoke_warn'
step 9
check "the capture gives its line" prints ' taken choose\+.*  # .*bugs\.c:[0-9]+'
step 10
check "the recorder is put away" [ "$(cat "$tmp/output" $bt/mode)" = count ]

# shellcheck source=tests/guest/pages.sh
. tests/guest/pages.sh
