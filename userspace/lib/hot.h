/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions by function, from the ring's records. A zeroed table is empty. */
#ifndef BRTALLY_LIB_HOT_H
#define BRTALLY_LIB_HOT_H

#include "decode/record.h"
#include "ring.h"

struct bt_hot_row {
	char *label;		/* as the views print it; namesakes share a row */
	u64 instructions;
};

struct bt_hot {
	/* Since the last reset. */
	struct bt_hot_row **rows;
	size_t nr_rows;
	u64 instructions;
	u64 loss[BT_NR_LOSSES];

	void *labels, *symbols, *files;
};

/* Takes symbols, runs, gaps and clears, and ignores the rest. Reads the files of user code. */
void bt_hot_take(struct bt_hot *hot, const struct brtally_record *record);

/* Most instructions first. */
void bt_hot_sort(struct bt_hot *hot);

/* Forgets the counts and keeps the names. */
void bt_hot_reset(struct bt_hot *hot);

/* Leaves it empty. */
void bt_hot_free(struct bt_hot *hot);

#endif
