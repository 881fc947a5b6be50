// SPDX-License-Identifier: GPL-2.0
/*
 * Code whose lines run a known number of times. A comment "runs N" tells how often, once 1000 is
 * written to the parameter `turns`, and "ways A B" how often the line's branch goes each way.
 */
#include <linux/module.h>

static unsigned int sink;

static noinline void lines_leaf(unsigned int value)
{
	WRITE_ONCE(sink, value);			/* runs 450 */
}

static __always_inline void lines_inner(unsigned int i)
{
	if (i % 5 == 0)					/* runs 1000, ways 200 800 */
		lines_leaf(5);				/* runs 200 */
}

static __always_inline void lines_outer(unsigned int i)
{
	lines_inner(i);					/* runs 1000 */
	barrier();
}

static noinline __used void lines_idle(unsigned int i)
{
	if (i == READ_ONCE(sink))			/* runs 0 */
		lines_leaf(7);				/* runs 0 */
	barrier();
}

static noinline void lines_turn(unsigned int i)
{
	if (i % 4 == 1)					/* runs 1000, ways 250 750 */
		lines_leaf(4);				/* runs 250 */
	barrier();
	lines_outer(i);					/* runs 1000 */
	if (i == 777)					/* runs 1000, ways 1 999 */
		pr_info("a cold line\n");		/* runs 1 */
	barrier();
	if (READ_ONCE(sink) == 5000)			/* runs 1000, ways 0 1000 */
		lines_leaf(6);				/* runs 0 */
	barrier();
}

static int lines_set(const char *text, const struct kernel_param *param)
{
	unsigned int turns, i;

	if (kstrtouint(text, 0, &turns))
		return -EINVAL;
	for (i = 0; i < turns; i++)
		lines_turn(i);				/* runs 1000 */
	return 0;
}

static const struct kernel_param_ops lines_ops = { .set = lines_set };
module_param_cb(turns, &lines_ops, NULL, 0200);

MODULE_DESCRIPTION("brtally test: lines with known counts");
MODULE_LICENSE("GPL");
