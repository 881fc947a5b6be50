// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/workqueue.h>

#include "activity.h"
#include "interval.h"
#include "ring/feed.h"
#include "session.h"

static unsigned int length_ms = MSEC_PER_SEC;
static bool running;
static u64 number, overdue;
static ktime_t deadline;

static void tick(struct work_struct *work);
static DECLARE_DELAYED_WORK(ticker, tick);

static void end_interval(u32 flags)
{
	const struct brtally_interval interval = { number++, ktime_get_ns(), flags };

	bt_activity_end_interval();
	bt_feeds_end_interval(&interval);
}

static void wait_for_deadline(void)
{
	s64 ns = max_t(s64, ktime_sub(deadline, ktime_get()), 0);

	/* It must not wait behind the work that it is to look at. */
	if (running && length_ms)
		mod_delayed_work(system_highpri_wq, &ticker, nsecs_to_jiffies(ns) + 1);
}

static void begin_interval(void)
{
	deadline = ktime_add_ms(ktime_get(), length_ms);
	wait_for_deadline();
}

/* It may have waited for the mutex while tracing paused, or started anew. */
static void tick(struct work_struct *work)
{
	mutex_lock(&bt_session_mutex);
	if (running && length_ms && !ktime_before(ktime_get(), deadline)) {
		ktime_t start = ktime_get(), now;

		bt_session_collect();
		end_interval(0);
		now = ktime_get();
		deadline = ktime_add_ms(deadline, length_ms);
		/* However short the intervals, ending them takes at most half the time. */
		if (ktime_before(deadline, now + (now - start))) {
			overdue++;
			deadline = max(now + (now - start), ktime_add_ms(now, length_ms));
		}
	}
	wait_for_deadline();
	mutex_unlock(&bt_session_mutex);
}

unsigned int bt_interval_ms(void)
{
	return length_ms;
}

void bt_interval_set_ms(unsigned int ms)
{
	length_ms = ms;
	begin_interval();
}

void bt_intervals_start(void)
{
	running = true;
	begin_interval();
}

void bt_intervals_stop(void)
{
	if (running)
		end_interval(BRTALLY_INTERVAL_PAUSED);
	running = false;
	cancel_delayed_work(&ticker);
}

void bt_intervals_clear(void)
{
	number = 0;
	overdue = 0;
	bt_activity_clear();
	bt_feeds_clear();
	begin_interval();
}

bool bt_intervals_running(void)
{
	return running;
}

u64 bt_intervals_overdue(void)
{
	return overdue;
}

void bt_intervals_exit(void)
{
	cancel_delayed_work_sync(&ticker);
	bt_activity_clear();
}
