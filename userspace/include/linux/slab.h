/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_SLAB_H
#define BRTALLY_LINUX_SLAB_H

#include <linux/errno.h>
#include <stdlib.h>

#define GFP_KERNEL	0

static inline void *kvcalloc(size_t nr, size_t size, int flags)
{
	return calloc(nr, size);
}

#define kvmalloc_array(nr, size, flags)	kvcalloc(nr, size, flags)
#define kvfree(memory)			free(memory)

#endif
