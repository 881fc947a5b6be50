/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_SORT_H
#define BRTALLY_LINUX_SORT_H

#include <stdlib.h>

typedef int (*cmp_func_t)(const void *a, const void *b);

/* A swap function only ever speeds sorting up, so it is not needed. */
static inline void sort(void *base, size_t nr, size_t size, cmp_func_t compare,
			void (*exchange)(void *a, void *b, int size))
{
	qsort(base, nr, size, compare);
}

#endif
