/* SPDX-License-Identifier: GPL-2.0 */
/* Reads code and a trace in memory as a window. The fuzzer uses this too. */
#ifndef BRTALLY_TESTS_HISTORY_RIG_H
#define BRTALLY_TESTS_HISTORY_RIG_H

#include <linux/cache.h>
#include <linux/seq_file.h>
#include <linux/types.h>

#include "history/history.h"
#include "pt_rig.h"

/* Each so many bytes of code are one function. */
#define HISTORY_FUNCTION_SIZE	0x10

struct history_rig {
	struct bt_window window;
	const struct pt_input *input;
	const struct pt_input *new_input;	/* if set, the code from version 2 on */
	/* By position; a NULL is code without a name. "own" is brtally's. */
	const char * const *names;
	size_t nr_names;

	struct pt_counts counts;
	struct seq_file file;
	char text[8192];
	u8 memory[BT_TAIL_MEMORY + SMP_CACHE_BYTES];
};

/* Makes the window, with names of all kinds and a TSC that ticks in nanoseconds. */
void history_rig_start(struct history_rig *rig, const struct pt_input *input);

/* The last @size bytes of the rig's memory, where the sanitizers see an overrun. */
void *history_memory(struct history_rig *rig, size_t size);

/* Empties @rig->text, and returns a file that writes to it. */
struct seq_file *history_file(struct history_rig *rig);

/* Returns the lines for the log, each with a newline. */
const char *history_tail(struct history_rig *rig, unsigned int nr_lines);

/* These return what is wrong, or NULL. */

/* The window's events and its counts both sum to what @decoded has counted. */
const char *history_check_counts(struct history_rig *rig, struct pt_rig *decoded);

/* Each line is one line, in time order, and the log shows no address. */
const char *history_check_text(struct history_rig *rig);

#endif
