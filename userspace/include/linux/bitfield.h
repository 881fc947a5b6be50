/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_BITFIELD_H
#define BRTALLY_LINUX_BITFIELD_H

#include <linux/bits.h>

#define FIELD_GET(mask, word)	(((word) & (mask)) >> __builtin_ctzll(mask))

#endif
