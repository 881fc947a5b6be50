/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A window as the lines that people read; docs/reference/history.md has the format.
 *
 * Reading a whole window takes linear time. The functions that show something change
 * no position, so they can be called again after a seq_file overflowed.
 */
#ifndef BRTALLY_HISTORY_HISTORY_H
#define BRTALLY_HISTORY_HISTORY_H

#include <linux/seq_file.h>
#include <linux/types.h>

#include "events.h"
#include "line.h"
#include "window.h"

/* The least memory for one reader, and as much as makes it faster. */
#define BT_HISTORY_MIN_MEMORY	(160UL << 10)
#define BT_HISTORY_MEMORY	(2UL << 20)

struct bt_history;

/*
 * Decodes the window once, to find its ending, times and losses. Returns NULL if
 * @size is too small. There is nothing to close.
 */
struct bt_history *bt_history_open(const struct bt_window *window, void *memory, size_t size);

/* Adds the window's losses to @loss, for bt_verdict_show(). */
void bt_history_add_losses(const struct bt_history *history, u64 loss[BT_NR_LOSSES]);

/* Comment lines: the CPU, the times that its window spans, how uncertain they are, and cuts. */
void bt_history_show_window(struct seq_file *m, struct bt_history *history);

/* Goes to the first line, then to each next one. Returns false at the end. */
bool bt_history_next(struct bt_history *history);

/* The present line. It and its string last until the next. */
const struct bt_line *bt_history_line(const struct bt_history *history);

/* A comment line that names the columns, and the present line. */
void bt_history_show_columns(struct seq_file *m);
void bt_history_show(struct seq_file *m, struct bt_history *history);

/* The lines of several CPUs by time. */
struct bt_merge {
	struct bt_history **histories;
	unsigned int nr;
	bool started;
};

/* Takes over @nr histories that were just opened, and reorders the array as it goes. */
void bt_merge_init(struct bt_merge *merge, struct bt_history **histories, unsigned int nr);

/* As for one history. */
bool bt_merge_next(struct bt_merge *merge);
void bt_merge_show_columns(struct seq_file *m);
void bt_merge_show(struct seq_file *m, const struct bt_merge *merge);

#define BT_TAIL_MAX_LINES	1024
#define BT_TAIL_MEMORY		(384UL << 10)
/* It looks at no more of a window than its last bytes, so only they need be contiguous. */
#define BT_TAIL_MAX_BYTES	(256UL << 10)

/**
 * bt_history_tail() - the last lines of a window, for the kernel log
 * @window: what to decode; @go_on can serve to touch the watchdogs
 * @memory: BT_TAIL_MEMORY bytes
 * @nr_lines: at most BT_TAIL_MAX_LINES
 * @print: gets a comment line and then each line, without a newline
 *
 * The lines hold no address and no PTWRITE value. Work is bounded whatever the trace,
 * and stack frames are small, so it suits NMIs and panics if the callbacks do.
 */
void bt_history_tail(const struct bt_window *window, void *memory, unsigned int nr_lines,
		     void (*print)(void *ctx, const char *line));

#endif
