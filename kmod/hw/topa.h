/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of equal output regions, and the ToPA table that describes it. Every
 * region raises a PMI, and output stops before it would reach unread bytes.
 * A circular ring does neither: it is overwritten lap after lap, and nothing counts those.
 * The CPU caches the table, so all calls but the inline ones need TraceEn clear.
 */
#ifndef BRTALLY_HW_TOPA_H
#define BRTALLY_HW_TOPA_H

#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/sizes.h>
#include <linux/types.h>

#define BT_TOPA_END		BIT_ULL(0)
#define BT_TOPA_INT		BIT_ULL(2)
#define BT_TOPA_STOP		BIT_ULL(4)
#define BT_TOPA_SIZE		GENMASK_ULL(9, 6)

/* IA32_RTIT_OUTPUT_MASK_PTRS */
#define BT_PTRS_ONES		GENMASK_ULL(6, 0)
#define BT_PTRS_INDEX		GENMASK_ULL(31, 7)
#define BT_PTRS_OFFSET		GENMASK_ULL(63, 32)

/* Serving a PMI is traced too, and must not fill a region and raise the next. */
#define BT_TOPA_MIN_REGION	SZ_64K
#define BT_TOPA_MIN_SIZE	(8 * BT_TOPA_MIN_REGION)
#define BT_TOPA_MAX_SIZE	SZ_1G

struct bt_topa {
	u64 *table;
	u8 **regions;
	unsigned int nr_regions;
	unsigned int region_size;
	unsigned int stop_entry;	/* the one with BT_TOPA_STOP */
	bool single_entry;		/* the CPU takes one region per table */
	bool circular;
	u64 head;			/* bytes ever written, less any unseen laps */
	u64 tail;			/* bytes ever read */
};

/* The size of the ring for a request of at most BT_TOPA_MAX_SIZE. */
size_t bt_topa_round_size(size_t size);

/* @size comes from bt_topa_round_size(). Returns 0 or -ENOMEM. */
int bt_topa_alloc(struct bt_topa *topa, size_t size, int node, bool single_entry);

/* Likewise. A single-entry CPU gets one region, as large as can be had up to @size. */
int bt_topa_alloc_circular(struct bt_topa *topa, size_t size, int node, bool single_entry);

/* Does nothing to a zeroed or freed ring. */
void bt_topa_free(struct bt_topa *topa);

/* Whether output can go on at the head. */
bool bt_topa_has_room(const struct bt_topa *topa);

/* Prepares the table, if there is room, and returns the value for MASK_PTRS. */
u64 bt_topa_arm(struct bt_topa *topa);

/*
 * Moves the head to where MASK_PTRS says that output ended. Returns false, and
 * moves nothing, if the table did not let the CPU get there.
 */
bool bt_topa_advance(struct bt_topa *topa, u64 ptrs);

/* As bt_topa_advance(), but it only tells the new @head. */
bool bt_topa_locate(const struct bt_topa *topa, u64 ptrs, u64 *head);

/* Writes bytes of our own at the head. Returns false, and writes none, unless room is left. */
bool bt_topa_append(struct bt_topa *topa, const u8 *bytes, size_t size);

/* The oldest unread bytes that are contiguous. The caller then moves the tail. */
const u8 *bt_topa_peek(const struct bt_topa *topa, size_t *size);

/* Copies the @size bytes before @head from a circular ring, which has at least as many. */
void bt_topa_copy(const struct bt_topa *topa, u64 head, u8 *buf, size_t size);

/* Fills a circular ring with PAD packets, as it was when it was new. */
void bt_topa_wipe(struct bt_topa *topa);

static inline size_t bt_topa_size(const struct bt_topa *topa)
{
	return (size_t)topa->nr_regions * topa->region_size;
}

static inline size_t bt_topa_unread(const struct bt_topa *topa)
{
	return topa->circular ? 0 : READ_ONCE(topa->head) - READ_ONCE(topa->tail);
}

#endif
