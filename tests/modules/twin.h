/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The body of two modules of one size, so that each can load where the other
 * was. They have different code, TWIN_WORK(), at the same offset.
 */
#include <linux/module.h>
#include <linux/smp.h>

static unsigned int calls;
module_param(calls, uint, 0400);

/* If not negative, that CPU runs init code and the work once too. */
static int also_on = -1;
module_param(also_on, int, 0400);

static void __init twin_visit(void *unused)
{
	TWIN_WORK(1);
	barrier();
}

static int __init twin_init(void)
{
	unsigned int i;

	if (also_on >= 0)
		smp_call_function_single(also_on, twin_visit, NULL, true);
	for (i = 0; i < calls; i++)
		TWIN_WORK(i);
	return 0;
}
module_init(twin_init);

static void __exit twin_exit(void)
{
	TWIN_WORK(0);
}
module_exit(twin_exit);

MODULE_DESCRIPTION("brtally test: code that comes and goes");
MODULE_LICENSE("GPL");
