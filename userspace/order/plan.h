/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An order of functions for one or more runs, and the pages that it saves. Linkers place
 * functions by name, so runs are joined by name, and namesakes move together.
 */
#ifndef BRTALLY_ORDER_PLAN_H
#define BRTALLY_ORDER_PLAN_H

#include "usage.h"

/* The functions of one name, of which at least one ran. */
struct bt_entry {
	char *name;
	char **aliases;		/* sorted, once the plan is made; some may repeat */
	size_t nr_aliases;
	u64 size;		/* with padding */
	u64 offset;		/* in the new order */

	/* The plan's own. */
	size_t id;
	size_t run;		/* the latest one that had the name, from 1 */
	u64 filled;		/* by that run's namesakes */
};

/* A zeroed plan is empty. */
struct bt_plan {
	struct bt_entry **entries;
	size_t nr_entries;
	struct bt_plan_run *runs;
	size_t nr_runs;
	void *by_name;
};

/* Takes the pieces out of @usage. */
void bt_plan_add(struct bt_plan *plan, struct bt_usage *usage);

/* Sorts the entries into the new order, after the last run was added. */
void bt_plan_make(struct bt_plan *plan);

struct bt_pages {
	u32 before, after;
};

/* Returns, to free(), the pages that each of the *@nr intervals of the run number @run touches. */
struct bt_pages *bt_plan_pages(const struct bt_plan *plan, size_t run, u32 *nr);

void bt_plan_free(struct bt_plan *plan);

#endif
