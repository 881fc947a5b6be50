// SPDX-License-Identifier: GPL-2.0
#include <linux/limits.h>
#include <linux/string.h>
#include <linux/types.h>

#include "feed.h"

#define WORK_PER_PAUSE	100000

static size_t read_code(void *ctx, u64 ip, u8 *buf, size_t size)
{
	const struct bt_feed *feed = ctx;
	const struct bt_window *window = feed->window;

	return window->read_code(window->config.ctx, feed->stretch.version, ip, buf, size);
}

static size_t read_user_code(void *ctx, u16 space, u64 ip, u8 *buf, size_t size)
{
	const struct bt_feed *feed = ctx;
	const struct bt_pt_config *config = &feed->window->config;

	return config->read_user_code(config->ctx, space, ip, buf, size);
}

void bt_feed_start(struct bt_feed *feed, struct bt_scan *scan, const struct bt_window *window,
		   void *memory, size_t size, void (*count)(void *, const struct bt_record *),
		   void (*tap)(void *, enum bt_pt_turn, u64))
{
	struct bt_pt_config config = window->config;

	config.read_code = read_code;
	config.read_user_code = config.read_user_code ? read_user_code : NULL;
	/* With contexts there are no records until one shows, which suits only counts. */
	config.role = tap ? NULL : config.role;
	config.count = count;
	config.tap = tap;
	config.ctx = feed;
	config.no_step_cache = false;
	/* A window starts at any sync point, also at one in a virtual machine. */
	config.host_only = true;

	*feed = (struct bt_feed){ .window = window };
	feed->cut_off = bt_scan_start(scan, window, &feed->stretch);
	feed->at = scan->at;
	feed->pt = bt_pt_init(memset(memory, 0, size), size, &config);
	bt_pt_set_switch_ip(feed->pt, window->switch_ip);
}

void bt_feed_some(struct bt_feed *feed, const u8 *end, long budget)
{
	const struct bt_window *window = feed->window;
	long left = budget;

	feed->at += bt_pt_decode(feed->pt, feed->at, end - feed->at, &left);
	feed->work += budget - left;
	if (window->max_work && feed->work > window->max_work)
		feed->gave_up = true;
	if (feed->work < feed->next_pause)
		return;
	feed->next_pause = feed->work + WORK_PER_PAUSE;
	if (window->go_on && !window->go_on(window->config.ctx))
		feed->gave_up = true;
}

void bt_feed_next_stretch(struct bt_feed *feed, struct bt_scan *scan)
{
	u64 version = feed->stretch.version;

	feed->stretch = bt_scan_stretch(scan);
	if (feed->stretch.version != version)
		bt_pt_code_changed(feed->pt, 0, U64_MAX);
}
