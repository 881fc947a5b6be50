/* SPDX-License-Identifier: GPL-2.0 */
/* FNV-1a. */
#ifndef BRTALLY_LIB_HASH_H
#define BRTALLY_LIB_HASH_H

#include <linux/types.h>

#define BT_HASH_START	0xcbf29ce484222325ULL
#define BT_HASH_PRIME	0x100000001b3ULL

static inline u64 bt_hash_bytes(u64 hash, const void *bytes, size_t size)
{
	for (const u8 *byte = bytes; size--; byte++)
		hash = (hash ^ *byte) * BT_HASH_PRIME;
	return hash;
}

#endif
