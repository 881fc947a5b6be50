# SPDX-License-Identifier: GPL-2.0
# Functions whose names would be syntax to a linker, and one whose section has its other name.

	.section .text.odd_names, "ax"
	.globl odd_names
odd_names:
	call .Lspaces
	call .Lstar
	call .Lquote
	call .Lhash
	jmp alias

	.section ".text.a) } b", "ax"
"a) } b":
.Lspaces:
	ret

	.section ".text.f*", "ax"
"f*":
.Lstar:
	ret

	.section ".text.q\"q", "ax"
"q\"q":
.Lquote:
	ret

	.section ".text.#hash", "ax"
"#hash":
.Lhash:
	ret

	.section .text.original, "ax"
	.globl alias
alias:
original:
	ret

	.section .note.GNU-stack, ""
