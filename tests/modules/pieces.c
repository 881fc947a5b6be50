// SPDX-License-Identifier: GPL-2.0
/* A function with the pieces that a compiler may split off, and one whose name starts alike. */
#include <linux/module.h>

#define DEFINE_PIECE(function, symbol) \
	static void function(void) asm(symbol); \
	static __used noinline void function(void) { asm volatile("# " symbol); }

DEFINE_PIECE(whole, "piece")
DEFINE_PIECE(copy, "piece.isra.0")
DEFINE_PIECE(part, "piece.part.0")
DEFINE_PIECE(part_copy, "piece.part.0.isra.0")
DEFINE_PIECE(stranger, "piece_two")

static int __init pieces_init(void)
{
	whole();
	copy();
	part();
	part_copy();
	stranger();
	return 0;
}
module_init(pieces_init);

static void __exit pieces_exit(void)
{
}
module_exit(pieces_exit);

MODULE_DESCRIPTION("brtally test: a function in pieces");
MODULE_LICENSE("GPL");
