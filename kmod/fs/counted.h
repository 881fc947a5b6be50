/* SPDX-License-Identifier: GPL-2.0 */
/* The counts at one moment, with all that the comments of a histogram tell of them. */
#ifndef BRTALLY_FS_COUNTED_H
#define BRTALLY_FS_COUNTED_H

#include <linux/seq_file.h>

#include "flight/kept.h"
#include "stats.h"

struct bt_counted {
	struct bt_profile profile;
	struct bt_stats stats;
	const char *missing_hook;
	/* In flight mode, those that `window` chooses. The latest is the one that is counted. */
	struct bt_recording *recordings[BT_MAX_KEPT];
	unsigned int nr_recordings;
};

/*
 * Fills a zeroed or dropped @counted; in count mode, with symbols only if @named. Needs
 * bt_session_mutex. Returns 0 or an errno, and either way @counted is to be dropped.
 */
int bt_counted_take(struct bt_counted *counted, bool named);
void bt_counted_drop(struct bt_counted *counted);

/* The comment lines before the names of the columns. Takes bt_session_mutex. */
void bt_counted_show(struct seq_file *m, const struct bt_counted *counted);

#endif
