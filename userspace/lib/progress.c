// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <pthread.h>
#include <time.h>

#include "program.h"
#include "progress.h"

#define QUIET_MS	500
#define REDRAW_MS	200

static struct {
	const char *what;
	u64 done, total, due_ms;
	pthread_t owner;	/* the one thread that draws */
} job;

u64 bt_now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

void bt_progress_begin(const char *what, u64 total_bytes)
{
	job = (typeof(job)){ what, 0, total_bytes, bt_now_ms() + QUIET_MS, pthread_self() };
}

void bt_progress_add(u64 bytes)
{
	u64 done;

	if (!job.total)
		return;
	done = __atomic_add_fetch(&job.done, bytes, __ATOMIC_RELAXED);
	if (!pthread_equal(pthread_self(), job.owner) || bt_now_ms() < job.due_ms)
		return;
	bt_status("%s: %llu%% of %.1f MiB", job.what, min(done, job.total) * 100 / job.total,
		  (double)job.total / SZ_1M);
	job.due_ms = bt_now_ms() + REDRAW_MS;
}

void bt_progress_end(void)
{
	job.total = 0;
	bt_status_erase();
}
