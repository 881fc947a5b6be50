// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "activity.h"
#include "counts.h"

#define MAX_COLUMNS	2048
#define MAX_MEMORY	SZ_16M

/* The table only grows, so no column has fewer bits than one before it. */
static struct column {
	unsigned long *bits;
	u32 nr_bits;
} columns[MAX_COLUMNS];

static u32 nr_columns;
static u64 span = 1, pending, skipped;	/* @pending intervals are in no column yet */
static size_t memory;

static size_t size_of(const struct column *column)
{
	return BITS_TO_LONGS(column->nr_bits) * sizeof(long);
}

static void free_column(struct column *column)
{
	memory -= size_of(column);
	kvfree(column->bits);
}

/* The column has room for the whole words that the table reports. */
static bool take_column(struct column *column, bool reset)
{
	column->nr_bits = round_up(bt_counts_records(), BITS_PER_LONG);
	column->bits = kvmalloc(size_of(column), GFP_KERNEL | __GFP_NOWARN);
	if (!column->bits)
		return false;
	memory += size_of(column);
	bt_counts_get_grown(column->bits, column->nr_bits, reset);
	return true;
}

static void merge_neighbours(void)
{
	u32 i;

	for (i = 0; i < nr_columns; i += 2) {
		struct column *first = &columns[i], *second = first + 1;

		bitmap_or(second->bits, second->bits, first->bits, first->nr_bits);
		free_column(first);
		columns[i / 2] = *second;
		cond_resched();
	}
	nr_columns /= 2;
	span *= 2;
}

void bt_activity_end_interval(void)
{
	if (++pending < span)
		return;
	pending = 0;
	if (!take_column(&columns[nr_columns], true)) {
		skipped++;
		return;
	}
	nr_columns++;
	if (nr_columns == MAX_COLUMNS || (memory > MAX_MEMORY && !(nr_columns % 2)))
		merge_neighbours();
}

void bt_activity_clear(void)
{
	while (nr_columns)
		free_column(&columns[--nr_columns]);
	span = 1;
	pending = 0;
	skipped = 0;
}

int bt_activity_view(struct bt_working_set *view, const struct bt_profile *profile, bool running)
{
	u32 nr = nr_columns + (running || pending || skipped), i, record;
	struct column *present = &columns[nr_columns];
	int err;

	if (!take_column(present, false))
		return -ENOMEM;
	err = bt_working_set_init(view, profile, nr);
	for (i = 0; !err && i < nr; i++) {
		for_each_set_bit(record, columns[i].bits,
				 min(columns[i].nr_bits, profile->nr_records))
			bt_working_set_mark(view, record, i);
		cond_resched();
	}
	free_column(present);
	if (!err)
		bt_working_set_finish(view);
	return err;
}

u64 bt_activity_span(void)
{
	return span;
}

u64 bt_activity_skipped(void)
{
	return skipped;
}

size_t bt_activity_memory(void)
{
	return memory;
}
