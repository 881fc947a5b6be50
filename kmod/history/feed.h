/* SPDX-License-Identifier: GPL-2.0 */
/* A decoder that is fed from a window, and reads the code of the right version. */
#ifndef BRTALLY_HISTORY_FEED_H
#define BRTALLY_HISTORY_FEED_H

#include <linux/types.h>

#include "scan.h"
#include "window.h"

struct bt_feed {
	const struct bt_window *window;
	struct bt_pt *pt;
	const u8 *at;		/* the decoder has taken what comes before */
	struct bt_stretch stretch;
	u64 work, next_pause;
	bool cut_off;		/* see bt_scan_start() */
	bool gave_up;		/* for @window->go_on or @window->max_work */
};

/*
 * Sets up the decoder in @memory, and @scan at the first byte to feed. @count and
 * @tap, which may be NULL, get @feed as their context.
 */
void bt_feed_start(struct bt_feed *feed, struct bt_scan *scan, const struct bt_window *window,
		   void *memory, size_t size, void (*count)(void *, const struct bt_record *),
		   void (*tap)(void *, enum bt_pt_turn, u64));

/* Decodes towards @end, within the stretch, for about @budget units of work. */
void bt_feed_some(struct bt_feed *feed, const u8 *end, long budget);

/* Goes on to the stretch that begins at @scan, and @scan to its end. */
void bt_feed_next_stretch(struct bt_feed *feed, struct bt_scan *scan);

/* The loss that a BT_NOTE_GAP with @value tells of. */
static inline enum bt_loss bt_gap_loss(u64 value)
{
	return value < BT_NR_LOSSES ? value : BT_LOSS_BAD_TRACE;
}

#endif
