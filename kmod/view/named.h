/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The views that go by name. They see through thunks and call-depth padding,
 * leave out brtally's own code, and sum a module's counts over its reloads.
 */
#ifndef BRTALLY_VIEW_NAMED_H
#define BRTALLY_VIEW_NAMED_H

#include <linux/seq_file.h>

#include "profile.h"

enum bt_view_kind {
	BT_VIEW_BRANCHES,
	BT_VIEW_FUNCTIONS,
	BT_VIEW_CALLS,
};

struct bt_row {
	const struct bt_function *function;	/* with @offset, the site */
	u64 offset;
	const struct bt_function *callee;
	u64 callee_offset;			/* in one that is no function */
	u64 count[2];				/* the first columns */
};

struct bt_view {
	enum bt_view_kind kind;
	const struct bt_profile *profile;
	struct bt_function *functions;	/* one for each symbol */
	struct bt_row *rows;
	size_t nr_rows;
	bool filtered;			/* some records cross the border of a filter */
};

/* @profile must outlive @view. Returns 0 or -ENOMEM. */
int bt_view_build(struct bt_view *view, enum bt_view_kind kind, const struct bt_profile *profile);

/* Does nothing to a zeroed or freed view. */
void bt_view_free(struct bt_view *view);

/* The names of the columns, as a comment. */
void bt_view_show_columns(struct seq_file *m, const struct bt_view *view);
void bt_view_show_row(struct seq_file *m, const struct bt_view *view, size_t row);

#endif
