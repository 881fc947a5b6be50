// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/minmax.h>

#include "heading.h"

/* On a large machine the CPUs share this. */
#define MAX_MEMORY	(64UL << 20)
#define MEMORY_STEP	4096

#define NS_PER_US	1000
#define US_PER_SECOND	1000000

const char *const bt_history_names[] = {
	[BT_HISTORY_TREE] = "history",
	[BT_HISTORY_MERGED] = "history_merged",
	[BT_HISTORY_RAW] = "history_raw",
};

size_t bt_heading_memory(unsigned int nr_cpus)
{
	size_t share = ALIGN(MAX_MEMORY / nr_cpus, MEMORY_STEP);

	share = max(share, BT_HISTORY_MIN_MEMORY);
	return min(share, BT_HISTORY_MEMORY);
}

struct bt_history *bt_heading_open(enum bt_history_format format, struct bt_window *window,
				   void *memory, size_t size, u64 loss[BT_NR_LOSSES])
{
	struct bt_history *history;

	/* The raw view shows what is past the ending too, and so must its verdict. */
	if (format == BT_HISTORY_RAW)
		window->ending = BT_END_AT_FREEZE;
	history = bt_history_open(window, memory, size);
	bt_history_add_losses(history, loss);
	return history;
}

void bt_heading_show_moment(struct seq_file *m, u32 number, u64 time_ns, u32 cpu,
			    const char *cause)
{
	u64 seconds = time_ns / NS_PER_US / US_PER_SECOND, us = time_ns / NS_PER_US % US_PER_SECOND;

	if (number)
		seq_printf(m, "# window %u, kept at %llu.%06llu by CPU %u: %s\n", number, seconds,
			   us, cpu, cause);
	else
		seq_printf(m, "# present window, at %llu.%06llu\n", seconds, us);
}

void bt_heading_show_silent(struct seq_file *m, unsigned int cpu)
{
	seq_printf(m, "# CPU %u did not answer the freeze\n", cpu);
}

void bt_heading_show_empty(struct seq_file *m)
{
	seq_puts(m, "# nothing is recorded; write flight to mode, and 1 to enable\n");
}

void bt_heading_show_cpu(struct seq_file *m, enum bt_history_format format,
			 struct bt_history *history, unsigned int cpu)
{
	bt_history_show_window(m, history);
	if (format == BT_HISTORY_TREE)
		bt_history_show_columns(m);
	else if (format == BT_HISTORY_RAW)
		seq_printf(m, "# FROM TO on CPU %u\n", cpu);
}
