// SPDX-License-Identifier: GPL-2.0
#include <linux/seq_file.h>
#include <linux/sort.h>

#include "edges.h"
#include "profile.h"

static int by_address(const void *left, const void *right)
{
	const struct bt_record *a = left, *b = right;

	if (a->from != b->from)
		return a->from < b->from ? -1 : 1;
	return (a->to > b->to) - (a->to < b->to);
}

size_t bt_edges_fold(struct bt_record *records, size_t nr)
{
	size_t edges = 0, lines = 0, i;

	for (i = 0; i < nr; i++)
		if (bt_is_edge(&records[i]) && records[i].count)
			records[edges++] = records[i];
	sort(records, edges, sizeof(*records), by_address, NULL);

	for (i = 0; i < edges; i++) {
		if (lines && !by_address(&records[lines - 1], &records[i]))
			records[lines - 1].count += records[i].count;
		else
			records[lines++] = records[i];
	}
	return lines;
}

void bt_edges_show(struct seq_file *m, const struct bt_record *edge)
{
	seq_printf(m, "%llx %llx %llu\n", edge->from, edge->to, edge->count);
}
