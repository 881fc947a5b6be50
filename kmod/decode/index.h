/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash index over an array that its user keeps. Items are numbered from 1 in
 * order of arrival, and only the newest can be removed. Emptying an index thus
 * costs in proportion to what it holds, and can pause anywhere.
 */
#ifndef BRTALLY_DECODE_INDEX_H
#define BRTALLY_DECODE_INDEX_H

#include <linux/cache.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/types.h>

struct bt_link {
	u32 hash;
	u32 older;		/* the next item in the bucket, or 0 */
};

struct bt_index {
	u32 *buckets;
	struct bt_link *links;
	u32 nr;
	u32 limit;		/* items are numbered below this; also the number of buckets */
};

/* The memory that an index takes per item. */
#define BT_INDEX_ITEM_SIZE	(sizeof(struct bt_link) + sizeof(u32))

/* Takes @size bytes from the zeroed memory at *@memory, up to a cache line more. */
static inline void *bt_carve(void **memory, size_t size)
{
	void *start = *memory;

	*memory += ALIGN(size, SMP_CACHE_BYTES);
	return start;
}

static inline void bt_index_init(struct bt_index *index, void **memory, u32 limit)
{
	index->buckets = bt_carve(memory, limit * sizeof(*index->buckets));
	index->links = bt_carve(memory, limit * sizeof(*index->links));
	index->nr = 0;
	index->limit = limit;
}

static inline u32 bt_hash(u64 a, u64 b)
{
	a *= GOLDEN_RATIO_64;
	return hash_64((a ^ a >> 32) + b, 32);
}

/* Maps @hash to a number below @limit, by its high bits. */
static inline u32 bt_scale(u32 hash, u32 limit)
{
	return (u64)hash * limit >> 32;
}

static inline u32 *bt_bucket(const struct bt_index *index, u32 hash)
{
	return &index->buckets[bt_scale(hash, index->limit)];
}

static inline u32 bt_index_room(const struct bt_index *index)
{
	return index->limit - 1 - index->nr;
}

/* The newest item with @hash that is older than item @id, or of all if @id is 0. Else 0. */
static __always_inline u32 bt_index_find(const struct bt_index *index, u32 hash, u32 id)
{
	id = id ? index->links[id].older : *bt_bucket(index, hash);
	while (id && index->links[id].hash != hash)
		id = index->links[id].older;
	return id;
}

/* Returns the new item's number. There must be room. */
static inline u32 bt_index_add(struct bt_index *index, u32 hash)
{
	u32 *bucket = bt_bucket(index, hash);

	index->links[++index->nr] = (struct bt_link){ hash, *bucket };
	*bucket = index->nr;
	return index->nr;
}

/* Removes the newest item, and returns its number. */
static inline u32 bt_index_pop(struct bt_index *index)
{
	const struct bt_link *link = &index->links[index->nr];

	*bt_bucket(index, link->hash) = link->older;
	return index->nr--;
}

#endif
