/* SPDX-License-Identifier: GPL-2.0 */
/* Events to the lines of a call tree. */
#ifndef BRTALLY_HISTORY_TREE_H
#define BRTALLY_HISTORY_TREE_H

#include <linux/types.h>

#include "events.h"
#include "fold.h"
#include "names.h"
#include "stack.h"

/* What one pass over a window learns about its start, for the next. */
struct bt_outset {
	unsigned int depth;	/* how many returns lead above it */
	u8 context;		/* enum bt_context */
};

struct bt_tree {
	struct bt_names *names;
	struct bt_fold *fold;
	const struct bt_event *event;	/* the one in hand */
	u64 nr_events;

	struct bt_stack *stack;
	bool has_task;
	bool is_off;
	bool just_called;		/* the latest line is the call of the top frame */
	u64 jump_site;			/* of the latest record if that is a jump, else 0 */
	struct bt_cut struck;		/* an interrupt whose handler has not begun */

	struct bt_outset outset;
	bool at_outset;			/* the stack is still the one that the window began in */

	struct bt_stacks stacks;
};

/* Lines go to @fold, unless that is NULL. */
void bt_tree_start(struct bt_tree *tree, struct bt_names *names, struct bt_fold *fold,
		   struct bt_outset outset);

/* Each adds at most BT_FOLD_ROOM lines. */
void bt_tree_add(struct bt_tree *tree, const struct bt_event *event);
/* The history ends with @event, at @ip. */
void bt_tree_end(struct bt_tree *tree, const struct bt_event *event, u64 ip);

#endif
