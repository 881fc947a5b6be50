// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/kernel.h>

#include "stats.h"
#include "view/verdict.h"

static const char *const names[] = {
	[BT_STAT_TRACE_BYTES]		= "trace_bytes",
	[BT_STAT_DECODED_BYTES]		= "decoded_bytes",
	[BT_STAT_SKIPPED_BYTES]		= "skipped_bytes",
	[BT_STAT_BUFFER_WRAPS]		= "buffer_wraps",
	[BT_STAT_PMIS]			= "pmis",
	[BT_STAT_UNTRACED_PMIS]		= "untraced_pmis",
	[BT_STAT_POLLS]			= "polls",
	[BT_STAT_SLICES]		= "slices",
	[BT_STAT_DECODE_NS]		= "decode_ns",
	[BT_STAT_WAIT_NS]		= "wait_ns",
	[BT_STAT_CACHE_MISSES]		= "cache_misses",
	[BT_STAT_CACHE_EVICTIONS]	= "cache_evictions",
	[BT_STAT_TEXT_WRITES]		= "text_writes",
	[BT_STAT_HOTPLUGS]		= "hotplugs",
	[BT_STAT_SUSPENDS]		= "suspends",
	[BT_STAT_SCOPE_CHANGES]		= "scope_changes",
	[BT_STAT_TRIGGERS]		= "triggers",
	[BT_STAT_SKIPPED_TRIGGERS]	= "skipped_triggers",
	[BT_STAT_LOST_WINDOWS]		= "unkept_windows",
};

static_assert(ARRAY_SIZE(names) == BT_NR_STATS);

/* The per-CPU counters only grow, so that no CPU ever writes another's. */
DEFINE_PER_CPU(struct bt_stats, bt_cpu_stats);
static struct bt_stats base;

static u64 total(unsigned int stat)
{
	unsigned int cpu;
	u64 sum = 0;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(&bt_cpu_stats, cpu)->of[stat]);
	return sum;
}

u64 bt_stat_read(unsigned int stat)
{
	return total(stat) - READ_ONCE(base.of[stat]);
}

void bt_stats_read(struct bt_stats *stats)
{
	unsigned int i;

	for (i = 0; i < BT_NR_STATS; i++)
		stats->of[i] = bt_stat_read(i);
}

void bt_stats_set(const struct bt_stats *stats)
{
	unsigned int i;

	for (i = 0; i < BT_NR_STATS; i++)
		WRITE_ONCE(base.of[i], total(i) - stats->of[i]);
}

void bt_stats_show(struct seq_file *m, const struct bt_stats *stats)
{
	unsigned int i;

	for (i = 0; i < BT_NR_STATS; i++)
		seq_printf(m, "%s %llu\n", i < BT_NR_LOSSES ? bt_loss_names[i].key : names[i],
			   stats->of[i]);
}
