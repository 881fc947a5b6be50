// SPDX-License-Identifier: GPL-2.0
/* A program whose lines run a known number of times; see tests/modules/lines.c. */
#include <linux/compiler.h>
#include <stdatomic.h>

static atomic_uint sink;

static noinline void leaf(unsigned int value)
{
	sink = value;					/* runs 450 */
}

static inline void inlined(unsigned int i)
{
	if (i % 5 == 0)					/* runs 1000, ways 200 800 */
		leaf(5);				/* runs 200 */
}

static noinline void turn(unsigned int i)
{
	if (i % 4 == 1)					/* runs 1000, ways 250 750 */
		leaf(4);				/* runs 250 */
	sink++;						/* runs 1000 */
	inlined(i);					/* runs 1000 */
	if (sink == 5000)				/* runs 1000, ways 0 1000 */
		leaf(6);				/* runs 0 */
	sink++;						/* runs 1000 */
}

int main(void)
{
	for (unsigned int i = 0; i < 1000; i++)
		turn(i);				/* runs 1000 */
	return 0;
}
