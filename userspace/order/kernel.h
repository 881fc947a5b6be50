/* SPDX-License-Identifier: GPL-2.0 */
/* The usage of the kernel or a module, from the text of `working_set`. */
#ifndef BRTALLY_ORDER_KERNEL_H
#define BRTALLY_ORDER_KERNEL_H

#include "usage.h"

/*
 * Fills in a zeroed @usage for @module, or the kernel itself if that is "". A piece is a
 * whole function. Overwrites @text. Returns NULL, or what is wrong with line *@line.
 * Either way, the caller frees the symbols of @usage.
 */
const char *bt_kernel_usage(struct bt_usage *usage, const struct bt_profile *profile,
			    const char *module, char *text, unsigned int *line);

/* How many bits the rows of @text have; 0 if there are none. */
u32 bt_kernel_columns(const char *text);

#endif
