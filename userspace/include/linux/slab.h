/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_SLAB_H
#define BRTALLY_LINUX_SLAB_H

#include <linux/errno.h>
#include <stdlib.h>

#define GFP_KERNEL	0

#define kvcalloc(nr, size, flags)	calloc(nr, size)
#define kvmalloc_array(nr, size, flags)	reallocarray(NULL, nr, size)
#define kvfree(memory)			free(memory)

#endif
