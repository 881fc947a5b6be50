/* SPDX-License-Identifier: GPL-2.0 */
/* What the bytes of a kernel function tell. @code is all of it, or NULL if it is not known. */
#ifndef BRTALLY_DIAGNOSE_SHAPE_H
#define BRTALLY_DIAGNOSE_SHAPE_H

#include <linux/types.h>

/*
 * A hash of the instructions and the targets of the conditions, which stays the same
 * wherever the function and what it uses are linked. It is 0 if the code is not known.
 */
u64 bt_shape_of(const u8 *code, size_t size);

/* Whether the code at @offset goes straight to the trap of a WARN() or a BUG(). */
bool bt_shape_traps(const u8 *code, size_t size, u64 offset);

#endif
