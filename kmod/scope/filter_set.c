// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/minmax.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/string.h>

#include "filter_set.h"
#include "view/profile.h"

#define FIRST_ROOM	16

int bt_set_add(struct bt_set *set, u64 first, u64 last)
{
	if (set->nr == set->room) {
		size_t room = 2 * set->room ?: FIRST_ROOM;
		struct range *ranges = kvmalloc_array(room, sizeof(*ranges), GFP_KERNEL);

		if (!ranges)
			return -ENOMEM;
		if (set->nr)
			memcpy(ranges, set->ranges, set->nr * sizeof(*ranges));
		kvfree(set->ranges);
		set->ranges = ranges;
		set->room = room;
	}
	set->ranges[set->nr++] = (struct range){ first, last };
	return 0;
}

static int by_start(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

void bt_set_settle(struct bt_set *set)
{
	struct range *ranges = set->ranges;
	size_t nr = 0, i;

	sort(ranges, set->nr, sizeof(*ranges), by_start, NULL);
	for (i = 0; i < set->nr; i++) {
		if (nr && (!ranges[i].start || ranges[i].start - 1 <= ranges[nr - 1].end))
			ranges[nr - 1].end = max(ranges[nr - 1].end, ranges[i].end);
		else
			ranges[nr++] = ranges[i];
	}
	set->nr = nr;
}

void bt_set_free(struct bt_set *set)
{
	kvfree(set->ranges);
	*set = (struct bt_set){};
}

/* The number of the first range that reaches @addr or lies above it. */
static size_t first_from(const struct bt_set *set, u64 addr)
{
	size_t low = 0, high = set->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (set->ranges[middle].end < addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int add_all_but(struct bt_set *set, struct range range, const struct bt_set *holes)
{
	size_t i;

	for (i = first_from(holes, range.start); i < holes->nr; i++) {
		const struct range *hole = &holes->ranges[i];

		if (hole->start > range.end)
			break;
		if (hole->start > range.start && bt_set_add(set, range.start, hole->start - 1))
			return -ENOMEM;
		if (hole->end >= range.end)
			return 0;
		range.start = hole->end + 1;
	}
	return bt_set_add(set, range.start, range.end);
}

int bt_set_subtract(struct bt_set *set, const struct bt_set *other)
{
	struct bt_set rest = {};
	int err = 0;
	size_t i;

	for (i = 0; i < set->nr && !err; i++)
		err = add_all_but(&rest, set->ranges[i], other);
	if (!err)
		swap(*set, rest);
	bt_set_free(&rest);
	return err;
}

static u64 gap_after(const struct range *range)
{
	return range[1].start - range[0].end;
}

void bt_set_cover(struct bt_set *set, u64 first, u64 last)
{
	struct range *closest = set->ranges, *range;

	set->ranges[set->nr++] = (struct range){ first, last };
	bt_set_settle(set);
	if (set->nr < set->room)
		return;
	for (range = set->ranges; range < set->ranges + set->nr - 1; range++)
		if (gap_after(range) < gap_after(closest))
			closest = range;
	closest[0].end = closest[1].end;
	bt_set_settle(set);
}

bool bt_set_has(const struct bt_set *set, u64 addr)
{
	size_t i = first_from(set, addr);

	return i < set->nr && set->ranges[i].start <= addr;
}

/* Bit n tells whether @addr + n is in @set. */
static u64 bitmap_at(const struct bt_set *set, u64 addr)
{
	u64 bitmap = 0;
	size_t i;

	for (i = first_from(set, addr); i < set->nr; i++) {
		u64 first = max(set->ranges[i].start, addr) - addr;
		u64 last = min_t(u64, set->ranges[i].end - addr, BT_RUN_MAX - 1);

		if (first >= BT_RUN_MAX)
			break;
		bitmap |= GENMASK_ULL(last, first);
	}
	return bitmap;
}

void bt_set_clip(const struct bt_set *set, const struct bt_record *run, bt_record_sink_t *sink,
		 void *ctx)
{
	u64 starts = bt_run_starts(run), inside = starts & bitmap_at(set, run->from);
	u64 outside = starts & ~inside;

	while (inside) {
		unsigned int first = __ffs64(inside);
		struct bt_record part = *run;
		u64 bytes = U64_MAX;

		outside &= U64_MAX << first;
		if (outside) {
			bytes = BIT_ULL(__ffs64(outside)) - 1;
			part.kind = (run->kind & ~BT_KIND_MASK) | BT_RUN_OPEN;
		}
		part.from += first;
		part.to = (run->to & bytes) >> first;
		sink(ctx, &part);
		inside &= ~bytes;
	}
}
