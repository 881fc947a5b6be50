// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/gfp.h>
#include <linux/io.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "topa.h"

#define WANTED_REGIONS	32
#define MAX_REGIONS	(PAGE_SIZE / sizeof(u64) - 1)	/* one table, with its END */
#define MAX_REGION	(PAGE_SIZE << MAX_PAGE_ORDER)

/* A single-entry CPU raises its PMI within this many bytes of a region's end. */
#define PMI_MARGIN	SZ_2K

/* A trace buffer is not worth waking the OOM killer for. */
#define GFP_TOPA	(GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

static size_t best_region_size(size_t size)
{
	size = max_t(size_t, size / WANTED_REGIONS, BT_TOPA_MIN_REGION);
	return min_t(size_t, rounddown_pow_of_two(size), MAX_REGION);
}

size_t bt_topa_round_size(size_t size)
{
	return round_up(max_t(size_t, size, BT_TOPA_MIN_SIZE), best_region_size(size));
}

/* The page allocator aligns a block to its size, as ToPA demands. */
static void *alloc_block(size_t size, int node)
{
	struct page *page = alloc_pages_node(node, GFP_TOPA, get_order(size));

	return page ? page_address(page) : NULL;
}

static u64 region_entry(const struct bt_topa *topa, unsigned int region)
{
	return virt_to_phys(topa->regions[region]) | (topa->circular ? 0 : BT_TOPA_INT) |
	       FIELD_PREP(BT_TOPA_SIZE, ilog2(topa->region_size / SZ_4K));
}

static int alloc_ring(struct bt_topa *topa, int node)
{
	unsigned int entries = topa->single_entry ? 1 : topa->nr_regions;
	unsigned int i;

	topa->table = alloc_block(PAGE_SIZE, node);
	topa->regions = kcalloc_node(topa->nr_regions, sizeof(*topa->regions), GFP_TOPA, node);
	if (!topa->table || !topa->regions)
		return -ENOMEM;
	for (i = 0; i < topa->nr_regions; i++) {
		topa->regions[i] = alloc_block(topa->region_size, node);
		if (!topa->regions[i])
			return -ENOMEM;
	}
	for (i = 0; i < entries; i++)
		topa->table[i] = region_entry(topa, i);
	topa->table[entries] = virt_to_phys(topa->table) | BT_TOPA_END;
	return 0;
}

/* Smaller regions are easier to find in fragmented memory. What @kind sets stays, at first. */
static int alloc_regions(struct bt_topa *topa, size_t size, int node, struct bt_topa kind)
{
	size_t region_size = kind.region_size ?: best_region_size(size);

	for (; region_size >= BT_TOPA_MIN_REGION; region_size /= 2) {
		*topa = kind;
		topa->region_size = region_size;
		topa->nr_regions = kind.nr_regions ?: size / region_size;
		if (topa->nr_regions <= MAX_REGIONS && !alloc_ring(topa, node))
			return 0;
		bt_topa_free(topa);
	}
	return -ENOMEM;
}

int bt_topa_alloc(struct bt_topa *topa, size_t size, int node, bool single_entry)
{
	return alloc_regions(topa, size, node, (struct bt_topa){ .single_entry = single_entry });
}

int bt_topa_alloc_circular(struct bt_topa *topa, size_t size, int node, bool single_entry)
{
	struct bt_topa kind = { .circular = true };

	/* A table of one region is all that such a CPU asks, so it needs no special care. */
	if (single_entry) {
		kind.nr_regions = 1;
		kind.region_size = min_t(size_t, rounddown_pow_of_two(size), MAX_REGION);
	}
	return alloc_regions(topa, size, node, kind);
}

void bt_topa_free(struct bt_topa *topa)
{
	unsigned int i;

	for (i = 0; topa->regions && i < topa->nr_regions; i++)
		free_pages((unsigned long)topa->regions[i], get_order(topa->region_size));
	kfree(topa->regions);
	free_page((unsigned long)topa->table);
	*topa = (struct bt_topa){};
}

static unsigned int region_of(const struct bt_topa *topa, u64 position)
{
	return position / topa->region_size % topa->nr_regions;
}

static unsigned int offset_of(const struct bt_topa *topa, u64 position)
{
	return position & (topa->region_size - 1);
}

/* How far the head may go. A spare region tells a full ring from an empty one. */
static u64 limit(const struct bt_topa *topa)
{
	if (topa->circular)
		return U64_MAX;
	return topa->tail - offset_of(topa, topa->tail) + bt_topa_size(topa) - topa->region_size;
}

bool bt_topa_has_room(const struct bt_topa *topa)
{
	return topa->head < limit(topa);
}

/* Fills the end of a region with PAD packets, so that output starts the next. */
static void leave_nearly_full_region(struct bt_topa *topa)
{
	unsigned int offset = offset_of(topa, topa->head);
	unsigned int rest = topa->region_size - offset;

	if (rest > PMI_MARGIN || topa->head + rest >= limit(topa))
		return;
	memset(topa->regions[region_of(topa, topa->head)] + offset, 0, rest);
	WRITE_ONCE(topa->head, topa->head + rest);
}

u64 bt_topa_arm(struct bt_topa *topa)
{
	unsigned int index = 0;

	if (topa->single_entry) {
		leave_nearly_full_region(topa);
		topa->table[0] = region_entry(topa, region_of(topa, topa->head));
	} else {
		topa->table[topa->stop_entry] &= ~BT_TOPA_STOP;
		topa->stop_entry = region_of(topa, limit(topa) - 1);
		index = region_of(topa, topa->head);
	}
	if (!topa->circular)
		topa->table[topa->stop_entry] |= BT_TOPA_STOP;
	return BT_PTRS_ONES | FIELD_PREP(BT_PTRS_INDEX, index) |
	       FIELD_PREP(BT_PTRS_OFFSET, offset_of(topa, topa->head));
}

bool bt_topa_locate(const struct bt_topa *topa, u64 ptrs, u64 *head)
{
	u64 index = FIELD_GET(BT_PTRS_INDEX, ptrs), offset = FIELD_GET(BT_PTRS_OFFSET, ptrs);
	size_t size = bt_topa_size(topa);
	u64 written;

	if (offset > topa->region_size || index > (topa->single_entry ? 0 : topa->nr_regions))
		return false;
	if (topa->single_entry)
		index = region_of(topa, topa->head);
	written = (index * topa->region_size + offset + size - topa->head % size) % size;
	*head = topa->head + written;
	return *head <= limit(topa);
}

bool bt_topa_advance(struct bt_topa *topa, u64 ptrs)
{
	u64 head;

	if (!bt_topa_locate(topa, ptrs, &head))
		return false;
	WRITE_ONCE(topa->head, head);
	return true;
}

bool bt_topa_append(struct bt_topa *topa, const u8 *bytes, size_t size)
{
	unsigned int offset = offset_of(topa, topa->head);
	size_t part = min_t(size_t, size, topa->region_size - offset);

	if (topa->head + size >= limit(topa))
		return false;
	memcpy(topa->regions[region_of(topa, topa->head)] + offset, bytes, part);
	memcpy(topa->regions[region_of(topa, topa->head + part)], bytes + part, size - part);
	/* An NMI may copy the ring. */
	barrier();
	WRITE_ONCE(topa->head, topa->head + size);
	return true;
}

const u8 *bt_topa_peek(const struct bt_topa *topa, size_t *size)
{
	unsigned int offset = offset_of(topa, topa->tail);

	*size = min_t(size_t, bt_topa_unread(topa), topa->region_size - offset);
	return topa->regions[region_of(topa, topa->tail)] + offset;
}

void bt_topa_copy(const struct bt_topa *topa, u64 head, u8 *buf, size_t size)
{
	u64 position = head + bt_topa_size(topa) - size;

	while (size) {
		unsigned int offset = offset_of(topa, position);
		size_t part = min_t(size_t, size, topa->region_size - offset);

		memcpy(buf, topa->regions[region_of(topa, position)] + offset, part);
		buf += part;
		position += part;
		size -= part;
	}
}

void bt_topa_wipe(struct bt_topa *topa)
{
	unsigned int i;

	for (i = 0; i < topa->nr_regions; i++)
		memset(topa->regions[i], 0, topa->region_size);
}
