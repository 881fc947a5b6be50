// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/mutex.h>
#include <linux/sched/clock.h>

#include "error_log.h"

#define NR_LINES	16

static DEFINE_MUTEX(log_mutex);
static unsigned long nr_logged;
static struct line {
	u64 time;
	char text[320];
} lines[NR_LINES];

int bt_error(int err, const char *fmt, ...)
{
	struct line *line;
	va_list args;

	mutex_lock(&log_mutex);
	line = &lines[nr_logged++ % NR_LINES];
	line->time = local_clock();
	va_start(args, fmt);
	vsnprintf(line->text, sizeof(line->text), fmt, args);
	va_end(args);
	mutex_unlock(&log_mutex);
	return err;
}

static unsigned long oldest_kept(void)
{
	return nr_logged > NR_LINES ? nr_logged - NR_LINES : 0;
}

void bt_error_log_print(void)
{
	unsigned long i;

	mutex_lock(&log_mutex);
	for (i = oldest_kept(); i < nr_logged; i++)
		pr_err(KBUILD_MODNAME ": %s\n", lines[i % NR_LINES].text);
	mutex_unlock(&log_mutex);
}

void bt_error_log_show(struct seq_file *m)
{
	unsigned long i;

	mutex_lock(&log_mutex);
	for (i = oldest_kept(); i < nr_logged; i++) {
		const struct line *line = &lines[i % NR_LINES];

		seq_printf(m, "[%5llu.%06llu] %s\n", line->time / NSEC_PER_SEC,
			   line->time % NSEC_PER_SEC / NSEC_PER_USEC, line->text);
	}
	mutex_unlock(&log_mutex);
}

void bt_error_log_clear(void)
{
	mutex_lock(&log_mutex);
	nr_logged = 0;
	mutex_unlock(&log_mutex);
}
