/* SPDX-License-Identifier: GPL-2.0 */
/* What the module and the command share of the files that show windows in order. */
#ifndef BRTALLY_HISTORY_HEADING_H
#define BRTALLY_HISTORY_HEADING_H

#include "history.h"

enum bt_history_format {
	BT_HISTORY_TREE,
	BT_HISTORY_MERGED,
	BT_HISTORY_RAW,
	BT_NR_HISTORY_FORMATS
};

/* Those of the files. */
extern const char *const bt_history_names[BT_NR_HISTORY_FORMATS];

/* The memory for each reader, when those of @nr_cpus are open at once. */
size_t bt_heading_memory(unsigned int nr_cpus);

/* As bt_history_open(). It adds to @loss what the file's first line is to tell. */
struct bt_history *bt_heading_open(enum bt_history_format format, struct bt_window *window,
				   void *memory, size_t size, u64 loss[BT_NR_LOSSES]);

/* These print comment lines. @number is 0 for the present, which has no @cpu and no @cause. */
void bt_heading_show_moment(struct seq_file *m, u32 number, u64 time_ns, u32 cpu,
			    const char *cause);
void bt_heading_show_silent(struct seq_file *m, unsigned int cpu);
void bt_heading_show_empty(struct seq_file *m);
void bt_heading_show_cpu(struct seq_file *m, enum bt_history_format format,
			 struct bt_history *history, unsigned int cpu);

#endif
