/* SPDX-License-Identifier: GPL-2.0 */
/* The text that `diff` and `blame` have in common. */
#ifndef BRTALLY_DIAGNOSE_TABLE_H
#define BRTALLY_DIAGNOSE_TABLE_H

#include "contrast.h"
#include "source/lines.h"

#define BT_TITLE_EFFECTS	"these may only follow from other differences"
#define BT_TITLE_BACKGROUND	"in interrupts, the scheduler, RCU and the allocators"

/* Rows in sections, each of which is cut off after @max_rows. The last two start as 0. */
struct bt_table {
	struct seq_file *m;
	const struct bt_contrast *contrast;
	const struct bt_capture *capture;	/* a bad run, for which @lines is */
	struct bt_lines *lines;
	u64 max_rows;

	const char *title;
	u64 nr_rows;
};

/* The verdict, and what the reader must know of the builds. */
void bt_table_begin(struct bt_table *table);

/*
 * Returns whether a row is to be printed. A section starts when @title differs from that of
 * the last row, and NULL prints none.
 */
bool bt_table_row(struct bt_table *table, const char *title);
void bt_table_end(struct bt_table *table);

/* Prints "WAY SITE", the line of source, and the end of the row. */
void bt_table_way(struct bt_table *table, const struct bt_arc *arc);
void bt_table_family(struct bt_table *table, const struct bt_family *family);

/* An order of arcs that does not depend on the order of the runs. */
int bt_arc_compare(const struct bt_contrast *contrast, const struct bt_arc *a,
		   const struct bt_arc *b);

#endif
