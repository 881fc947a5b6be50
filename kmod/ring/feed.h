/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The readers of the ring, and the counts that go to them.
 *
 * Each reader is sent the difference between the count table and what it was sent
 * before. So one that has no room loses no count: it gets them later.
 */
#ifndef BRTALLY_RING_FEED_H
#define BRTALLY_RING_FEED_H

#include <linux/list.h>
#include <linux/workqueue.h>

#include "buffer.h"
#include "decode/record.h"

struct bt_feed {
	struct bt_buffer buffer;
	struct list_head node;
	bool wants_trace;
	struct work_struct resume;

	/* What is being sent, and from which record on; NULL if that needs a new look. */
	struct bt_batch *batch;
	u32 cursor;

	/* What was sent. */
	bool clear_due;
	u32 nr_functions, nr_files;
	u64 losses[BT_NR_LOSSES];
	u64 *counts;		/* one for each record of the count table */
};

/* It changes under bt_session_mutex, and slices read it under RCU. */
extern struct list_head bt_feeds;

/* These two take bt_session_mutex. A failure is explained in the error log. */
struct bt_feed *bt_feed_open(void);
void bt_feed_close(struct bt_feed *feed);

/* The reader may have made room. */
void bt_feed_resume(struct bt_feed *feed);

/* The rest need bt_session_mutex. */

/* Of the data of rings that are opened from now on. */
extern size_t bt_feed_size;

/* These send the counts so far, and then a record. The first needs the table up to date. */
void bt_feeds_end_interval(const struct brtally_interval *interval);
void bt_feeds_mark(const char *text);

/* The counts have been cleared. */
void bt_feeds_clear(void);

#endif
