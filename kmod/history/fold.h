/* SPDX-License-Identifier: GPL-2.0 */
/* A queue of lines that folds loops, nested ones too, as lines are added. */
#ifndef BRTALLY_HISTORY_FOLD_H
#define BRTALLY_HISTORY_FOLD_H

#include <linux/types.h>

#include "line.h"

#define BT_FOLD_SIZE	256
/* The most lines in a loop's body. */
#define BT_MAX_BODY	120
/* So many lines may be added whenever there is none to take. */
#define BT_FOLD_ROOM	4

/* Starts zeroed. The arrays are rings. */
struct bt_fold {
	struct bt_line lines[BT_FOLD_SIZE];
	u32 hashes[BT_FOLD_SIZE];
	u8 bodies[BT_FOLD_SIZE];	/* the size of a BT_LINE_LOOP's; else 0 */
	u64 first, end;
	u64 settled;			/* no loop holds a line before this */
};

void bt_fold_add(struct bt_fold *fold, const struct bt_line *line);

/*
 * Takes the oldest line if nothing can change it any more, or returns NULL. A line that no
 * loop holds is ready at once, so its string need not be kept. It lasts until one is added.
 */
const struct bt_line *bt_fold_take(struct bt_fold *fold);

/* No more lines will come. */
static inline void bt_fold_end(struct bt_fold *fold)
{
	fold->settled = fold->end;
}

#endif
