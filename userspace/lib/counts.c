// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>

#include "counts.h"
#include "program.h"
#include "view/edges.h"

#define FIRST_CAPACITY	BIT(15)
#define GROWTH		4
#define MAX_CAPACITY	BIT(30)		/* the index has 32-bit slot numbers */

static void allocate(struct bt_tally *counts, u32 capacity)
{
	bt_tally_init(counts, bt_alloc_pages(bt_tally_size(capacity)), capacity);
}

static void grow(struct bt_tally *counts)
{
	struct bt_tally old = *counts;
	u32 i;

	if (old.capacity >= MAX_CAPACITY)
		bt_die("more than %u different records", old.capacity);
	allocate(counts, old.capacity * GROWTH);
	for (i = 0; i < old.nr; i++)
		bt_tally_add(counts, &old.records[i]);
	bt_counts_free(&old);
}

void bt_counts_init(struct bt_tally *counts)
{
	allocate(counts, FIRST_CAPACITY);
}

void bt_counts_add(struct bt_tally *counts, const struct bt_record *record)
{
	while (!bt_tally_add(counts, record))
		grow(counts);
}

void bt_counts_free(struct bt_tally *counts)
{
	bt_free_pages(counts->records, bt_tally_size(counts->capacity));
}

void bt_counts_show_edges(struct seq_file *m, struct bt_tally *counts)
{
	size_t lines = bt_edges_fold(counts->records, counts->nr), i;

	for (i = 0; i < lines; i++)
		bt_edges_show(m, &counts->records[i]);
}
