# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the tests that damage captures.

scripts/need-packages zstd perl

# Usage: rewrite CAPTURE PART COMMAND...
# Passes a part's content through COMMAND, and mends the checksums.
rewrite() {
	local file=$1/$2.zst size sum

	zstd -qdc "$file" | "${@:3}" >"$file.new" && zstd -qf --check -o "$file" "$file.new" || return
	size=$(wc -c <"$file.new")
	sum=$(tail -c 4 "$file" | od -An -tx4 | tr -d ' ')
	rm "$file.new"
	sed -i "s/^part $2 .*/part $2 $(wc -c <"$file") $size $sum/" "$1/manifest"
}

# Usage: edit_records PERL
# Runs PERL for each record of a stream, with its $type and its $body, which it may change.
edit_records() {
	perl -e 'while (read STDIN, $head, 8) {
			($size, $type, $cpu) = unpack "Vvv", $head;
			read STDIN, $body, $size - 8;
			eval $ARGV[0];
			print pack("Vvv", 8 + length $body, $type, $cpu), $body;
		}' "$1"
}

# Usage: miscount CAPTURE
# Adds 1 to the count of one call.
miscount() {
	# shellcheck disable=SC2016 # Perl
	rewrite "$1" snapshot edit_records '
		for ($at = 8; $type == 0x102 && !$done && $at < length $body; $at += 40) {
			($count, $kind) = unpack "x16 Q x8 V", substr $body, $at;
			substr($body, $at + 16, 8) = pack "Q", $count + 1 if $done = $kind == 3;
		}'
}
