// SPDX-License-Identifier: GPL-2.0
/* A function with the pieces that a compiler may split off, and one whose name starts alike. */
#include <linux/module.h>

/* The bodies differ, or the compiler would merge them. */
static __used noinline void piece(void)
{
	asm volatile("# 1");
}

static __used noinline void piece_two(void)
{
	asm volatile("# 2");
}

static typeof(piece) part asm("piece.part.0");
static typeof(piece) copy asm("piece.isra.0");
static typeof(piece) part_copy asm("piece.part.0.isra.0");

static __used noinline void part(void)
{
	asm volatile("# 3");
}

static __used noinline void copy(void)
{
	asm volatile("# 4");
}

static __used noinline void part_copy(void)
{
	asm volatile("# 5");
}

static int __init pieces_init(void)
{
	piece();
	copy();
	part();
	part_copy();
	piece_two();
	return 0;
}
module_init(pieces_init);

static void __exit pieces_exit(void)
{
}
module_exit(pieces_exit);

MODULE_DESCRIPTION("brtally test: a function in pieces");
MODULE_LICENSE("GPL");
