// SPDX-License-Identifier: GPL-2.0
/*
 * Linked into brtally-vmcore, this damages what it reads of a dump, as $DAMAGE_SEED says.
 *
 * Nearly all bytes are trace and names. So a seed picks sizes of reads, and with them kinds
 * of structures, and spoils a byte in some reads of those sizes.
 */
#include <libkdumpfile/kdumpfile.h>
#include <linux/hash.h>
#include <linux/types.h>
#include <stdlib.h>

typeof(kdump_read) __real_kdump_read, __wrap_kdump_read;

/* Reads go by their order, since addresses differ from boot to boot. */
static u32 nr_reads[4096 + 1];

static u32 draw(u64 seed, u64 key)
{
	u64 mixed = (key + seed * GOLDEN_RATIO_64) * GOLDEN_RATIO_64;

	return hash_64(mixed ^ mixed >> 32, 32);
}

kdump_status __wrap_kdump_read(kdump_ctx_t *ctx, kdump_addrspace_t space, kdump_addr_t address,
			       void *buf, size_t *size)
{
	kdump_status status = __real_kdump_read(ctx, space, address, buf, size);
	u64 seed = atoi(getenv("DAMAGE_SEED"));
	u32 key = draw(*size, nr_reads[*size]++);

	if (*size && draw(seed, *size) % 4 == 0 && draw(seed, key) % (1 + seed % 3) == 0)
		((u8 *)buf)[draw(seed, key + 1) % *size] ^= draw(seed, key + 2);
	return status;
}
