/* SPDX-License-Identifier: GPL-2.0 */
/* The `working_set` view: in which intervals each function ran. */
#ifndef BRTALLY_VIEW_WORKING_SET_H
#define BRTALLY_VIEW_WORKING_SET_H

#include <linux/seq_file.h>

#include "profile.h"

struct bt_working_set {
	const struct bt_profile *profile;
	struct bt_function *functions;	/* one for each symbol */
	struct bt_bit_string *rows;	/* likewise, until it is finished */
	u64 *bits;
	size_t nr_rows;
	u32 nr_intervals;
};

/* @profile must outlive @view. Returns 0 or -ENOMEM. */
int bt_working_set_init(struct bt_working_set *view, const struct bt_profile *profile,
			u32 nr_intervals);

/* The count of the profile's record number @record grew in @interval. */
void bt_working_set_mark(struct bt_working_set *view, u32 record, u32 interval);

/* Keeps the functions that ran: first those that ran early, and so that like ones meet. */
void bt_working_set_finish(struct bt_working_set *view);

/* Does nothing to a zeroed or freed view. */
void bt_working_set_free(struct bt_working_set *view);

void bt_working_set_show_row(struct seq_file *m, const struct bt_working_set *view, size_t row);

#endif
