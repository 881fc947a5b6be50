# SPDX-License-Identifier: GPL-2.0
# Turns the text of one --help into part of a manual page.

function escaped(text,  result, i, c) {
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		result = result (c in escapes ? escapes[c] : c)
	}
	return (text ~ /^\./ ? "\\&" : "") result
}

function bold(text) {
	print "\\fB" escaped(text) "\\fR"
}

# Ends the block that is open. The next is "usage", "prose", "list", "grid" or "example".
function enter(kind) {
	if (kind == block)
		return
	if (block == "example")
		print ".EE\n.RE"
	if (block == "grid")
		print ".RE"
	if (block && kind == "prose")
		print ".PP"
	if (kind == "example")
		print ".RS 4\n.EX"
	if (kind == "grid")
		print ".RS 4"
	block = kind
}

BEGIN {
	escapes["\\"] = "\\e"
	escapes["-"] = "\\-"
	escapes["'"] = "\\(aq"
	escapes["`"] = "\\(ga"
}

/^$/ {
	enter("gap")
	next
}

sub(/^Usage: /, "") || (block == "usage" && sub(/^ +/, "")) {
	if (block == "usage")
		print ".br"
	enter("usage")
	bold($0)
	next
}

/^[^ ]/ {
	if (block == "prose" && /^Exit status/)
		enter("gap")
	enter("prose")
	has_examples = /^Example/
	print escaped($0)
	next
}

has_examples {
	enter("example")
	print escaped(substr($0, 3))
	next
}

sub(/^   +/, "") {
	print escaped($0)
	next
}

# A term and its meaning, or a row of options without any.
{
	n = split(substr($0, 3), fields, /  +/)
	if (block == "grid" || fields[2] ~ /^--/) {
		for (i = 1; i <= n; i++) {
			if (block == "grid")
				print ".br"
			enter("grid")
			bold(fields[i])
		}
		next
	}
	enter("list")
	print ".TP 10"
	bold(fields[1])
	for (i = 2; i <= n; i++)
		print escaped(fields[i])
}

END {
	enter("gap")
}
