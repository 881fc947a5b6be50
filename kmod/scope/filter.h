/* SPDX-License-Identifier: GPL-2.0 */
/* The code that is counted, and the code that stops tracing. */
#ifndef BRTALLY_SCOPE_FILTER_H
#define BRTALLY_SCOPE_FILTER_H

#include <linux/seq_file.h>

#include "filter_set.h"
#include "scope.h"

enum bt_code_list {
	BT_LIST_FILTER,
	BT_LIST_TRACE_STOP,
	BT_NR_LISTS
};

/*
 * Gives @sink what the filter keeps of @record, and marks what crosses its border.
 * Only for an active CPU, with interrupts off.
 */
void bt_filter_apply(const struct bt_record *record, bt_record_sink_t *sink, void *ctx);

/*
 * A breakpoint is about to go to @addr. Counts a loss if calls that meet it could go
 * uncounted. Needs text_mutex.
 */
void bt_filter_will_trap(u64 addr);

void bt_filter_init(void);

/* The rest need bt_session_mutex. */

void bt_filter_exit(void);

/* Cuts up @text. If it fails it changes nothing, and explains it. */
int bt_filter_store(enum bt_code_list which, char *text, bool append);

bool bt_filter_is_set(enum bt_code_list which);

/* Prints up to @max of the words, or "none". */
void bt_filter_show(struct seq_file *m, enum bt_code_list which, char separator, size_t max);

/* Adds both lists to a plan that is otherwise complete. */
void bt_filter_plan(struct bt_plan *plan);

#endif
