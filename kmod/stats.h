/* SPDX-License-Identifier: GPL-2.0 */
/* Counters of the tracer's own work and losses, since the last clear. */
#ifndef BRTALLY_STATS_H
#define BRTALLY_STATS_H

#include <linux/percpu.h>
#include <linux/seq_file.h>

#include "decode/record.h"

/* The values of enum bt_loss come first. */
enum bt_stat {
	BT_STAT_TRACE_BYTES = BT_NR_LOSSES,
	BT_STAT_DECODED_BYTES,
	BT_STAT_SKIPPED_BYTES,
	BT_STAT_BUFFER_WRAPS,
	BT_STAT_PMIS,
	BT_STAT_UNTRACED_PMIS,
	BT_STAT_POLLS,
	BT_STAT_SLICES,
	BT_STAT_DECODE_NS,
	BT_STAT_WAIT_NS,
	BT_STAT_CACHE_MISSES,
	BT_STAT_CACHE_EVICTIONS,
	BT_STAT_TEXT_WRITES,
	BT_STAT_HOTPLUGS,
	BT_STAT_SUSPENDS,
	BT_STAT_SCOPE_CHANGES,
	BT_STAT_TRIGGERS,
	BT_STAT_SKIPPED_TRIGGERS,
	BT_STAT_LOST_WINDOWS,
	BT_NR_STATS
};

struct bt_stats {
	u64 of[BT_NR_STATS];
};

DECLARE_PER_CPU(struct bt_stats, bt_cpu_stats);

/* Safe in any context. @stat is an enum bt_stat or an enum bt_loss. */
static inline void bt_stat_add(unsigned int stat, u64 n)
{
	this_cpu_add(bt_cpu_stats.of[stat], n);
}

/* Likewise. During a clear it may give the value from before. */
u64 bt_stat_read(unsigned int stat);

/* These need bt_session_mutex. */
void bt_stats_read(struct bt_stats *stats);
void bt_stats_set(const struct bt_stats *stats);

void bt_stats_show(struct seq_file *m, const struct bt_stats *stats);

#endif
