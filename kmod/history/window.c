// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/limits.h>
#include <linux/types.h>

#include "feed.h"
#include "window.h"

#define BUDGET	10000

struct counter {
	struct bt_feed feed;
	void (*count)(void *ctx, u64 version, const struct bt_record *record);
};

static void pass_on(void *ctx, const struct bt_record *record)
{
	const struct counter *counter = container_of(ctx, struct counter, feed);
	const struct bt_feed *feed = &counter->feed;

	counter->count(feed->window->config.ctx, feed->stretch.version, record);
}

static void flush(struct bt_feed *feed)
{
	long budget = LONG_MAX;

	bt_pt_flush(feed->pt, &budget);
}

void bt_window_count(const struct bt_window *window, void *memory, size_t size,
		     void (*count)(void *ctx, u64 version, const struct bt_record *record),
		     u64 loss[BT_NR_LOSSES])
{
	struct counter counter = { .count = count };
	struct bt_feed *feed = &counter.feed;
	struct bt_scan scan, gaps;
	u64 value;

	bt_feed_start(feed, &scan, window, memory, size, pass_on, NULL);
	for (gaps = scan; bt_scan_find(&gaps, BT_NOTE_GAP, &value, NULL);)
		loss[bt_gap_loss(value)]++;

	while (scan.at < scan.end && !feed->gave_up) {
		flush(feed);
		bt_feed_next_stretch(feed, &scan);
		while (feed->at < scan.at && !feed->gave_up)
			bt_feed_some(feed, scan.at, BUDGET);
	}
	bt_pt_end(feed->pt);
	flush(feed);
	for (unsigned int i = 0; i < BT_NR_LOSSES; i++)
		loss[i] += bt_pt_stats(feed->pt)->loss[i];
}
