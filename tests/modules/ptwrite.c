// SPDX-License-Identifier: GPL-2.0
/* Runs PTWRITE five times as it loads, on a CPU that has it. */
#include <linux/module.h>

static int __init ptwrite_init(void)
{
	unsigned long i;

	for (i = 0; i < 5; i++)
		asm volatile("ptwrite %0" : : "r"(0xfeed0 + i));
	return 0;
}
module_init(ptwrite_init);

static void __exit ptwrite_exit(void)
{
}
module_exit(ptwrite_exit);

MODULE_DESCRIPTION("Writes to the trace, for brtally's tests");
MODULE_LICENSE("GPL");
