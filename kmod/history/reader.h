/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of a history's reader share.
 *
 *   events.c	packets to events, by the decoder
 *   tree.c	events to lines
 *   fold.c	loops of lines
 *   history.c	two passes through all that
 *   show.c	lines to text
 */
#ifndef BRTALLY_HISTORY_READER_H
#define BRTALLY_HISTORY_READER_H

#include <linux/seq_file.h>
#include <linux/types.h>

#include "history.h"
#include "tree.h"

/* One more than the bits of an event's slack. */
#define BT_SLACK_CLASSES	33
#define BT_TASK_NAME_SIZE	64

/* What the first pass finds. */
struct bt_survey {
	struct bt_outset outset;
	struct bt_cut ending;
	u64 first_tsc, last_tsc;
	u64 loss[BT_NR_LOSSES];
	/* Events by the number of bits in their slack. */
	struct {
		u64 count;
		u32 most;
	} slack[BT_SLACK_CLASSES];
	bool has_events, cut_off, gave_up;
};

struct bt_history {
	const struct bt_window *window;
	void *memory;			/* for @events */
	size_t size;
	struct bt_survey survey;

	struct bt_events *events;	/* NULL once they have ended */
	const struct bt_line *line;
	bool has_task;			/* the one that runs @line */
	u64 pid;
	char task[BT_TASK_NAME_SIZE];

	struct bt_names names;
	struct bt_fold fold;
	struct bt_tree tree;
};

/* Goes back to before the first line. */
void bt_history_rewind(struct bt_history *history);

/* How to show a line. */
struct bt_style {
	unsigned int outdent;	/* levels to take off its depth */
	bool for_log;		/* so without addresses */
};

/* A time, and the indented rest of the present line, without a newline. */
void bt_show_time(struct seq_file *m, const struct bt_window *window, u64 tsc, int width);
void bt_show_line(struct seq_file *m, struct bt_history *history, struct bt_style style);

/* "name-pid" of the task that runs the present line. */
void bt_show_task(struct seq_file *m, const struct bt_history *history);

/* The time in nanoseconds by the kernel log's clock; 0 if that is not known. */
u64 bt_window_ns(const struct bt_window *window, u64 tsc);

#endif
