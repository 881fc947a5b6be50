/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ETMv4 and ETE decoder: the stream of one trace unit in, weighted records out.
 *
 * A decoder never allocates, sleeps or locks. Calls on one decoder must not
 * overlap. It keeps most counts to itself until bt_etm_flush().
 */
#ifndef BRTALLY_DECODE_ETM_H
#define BRTALLY_DECODE_ETM_H

#include <linux/types.h>

#include "../record.h"
#include "unit.h"

/* The least memory for a decoder, and enough for a whole kernel's hot code. */
#define BT_ETM_MIN_MEMORY	(64UL << 10)
#define BT_ETM_DEFAULT_MEMORY	(8UL << 20)

struct bt_etm;

struct bt_etm_config {
	/* Copies up to @size bytes of code at @ip; fewer only where readable code ends. */
	size_t (*read_code)(void *ctx, u64 ip, u8 *buf, size_t size);
	/* Adds @record->count to the total of the record with that key. */
	void (*count)(void *ctx, const struct bt_record *record);
	void *ctx;

	struct bt_etm_unit unit;
	bool no_step_cache;	/* walk every step: slow, with the same result */
};

struct bt_etm_stats {
	u64 loss[BT_NR_LOSSES];
	u64 sync_points;	/* A-sync packets */
	u64 misses;		/* steps that the cache did not hold */
	u64 evictions;		/* times a cache was emptied for want of room */
	/* The latest BT_LOSS_NO_CODE or BT_LOSS_BAD_TRACE. @error_ip is 0 if not known. */
	const char *error;
	u64 error_offset;
	u64 error_ip;
};

/*
 * Sets up a decoder in @size bytes at @memory, which must be zeroed and aligned
 * to a cache line. Returns NULL if @size is below BT_ETM_MIN_MEMORY.
 */
struct bt_etm *bt_etm_init(void *memory, size_t size, const struct bt_etm_config *config);

/*
 * These subtract the work they do from @budget, and return soon after it reaches 0;
 * call them again to go on. A unit is some 10 ns. Any positive budget makes progress.
 */

/*
 * Decodes the next @size bytes of the stream, which may be cut anywhere, and returns
 * how many it consumed: all, unless the budget ran out, and then perhaps none.
 */
size_t bt_etm_decode(struct bt_etm *etm, const u8 *trace, size_t size, long *budget);

/*
 * Reports all counts for what was consumed, and returns true when done. The cache stays
 * warm. An edge waits until the trace shows that the flow went on from its target.
 */
bool bt_etm_flush(struct bt_etm *etm, long *budget);

/*
 * The stream ends, or has a gap. Once this returns true, the decoder looks for an A-sync
 * in whatever follows. It counts a loss only for bytes that it could not use.
 */
bool bt_etm_end(struct bt_etm *etm, long *budget);

const struct bt_etm_stats *bt_etm_stats(const struct bt_etm *etm);

#endif
