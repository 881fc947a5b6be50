/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The places where good and bad runs part. One cause makes hundreds of them, so these calls
 * also tell, from the flow between them, which ones only follow from another.
 */
#ifndef BRTALLY_DIAGNOSE_PARTINGS_H
#define BRTALLY_DIAGNOSE_PARTINGS_H

#include "contrast.h"

/* A way that the runs of @side tend to go, of a branch that both sides reached. */
struct bt_parting {
	const struct bt_arc *arc;
	enum bt_side side;
	double lean;		/* see bt_lean(); above 0 */
	double share;		/* of the times that @side reached the branch */

	/* bt_partings_explain() fills these in. */
	u64 sway;		/* the branches that ran on one side only because of it */
	bool is_background;	/* in interrupts, the scheduler, RCU or the allocators */
	bool has_odd_caller;	/* a call that leans as much leads to its function */
	bool follows;		/* the flow comes here straight from another parting */
	bool reports;		/* it leads to a bug report or a message */
};

struct bt_partings {
	struct bt_parting *of;
	size_t nr;
};

/* Whether @arc is a way of a branch that both sides reached. */
bool bt_is_shared(const struct bt_contrast *contrast, const struct bt_arc *arc);

/* The opposite of a conditional @arc, if any run went there; else NULL. */
const struct bt_arc *bt_other_way(const struct bt_contrast *contrast, const struct bt_arc *arc);

void bt_partings_add(struct bt_partings *partings, const struct bt_contrast *contrast,
		     const struct bt_arc *arc, enum bt_side side);
void bt_partings_explain(struct bt_partings *partings, const struct bt_contrast *contrast);

#endif
