/* SPDX-License-Identifier: GPL-2.0 */
/* All that a window holds, in order: nothing is folded, trimmed or seen through. */
#ifndef BRTALLY_HISTORY_EVENTS_H
#define BRTALLY_HISTORY_EVENTS_H

#include <linux/seq_file.h>
#include <linux/types.h>

#include "window.h"

enum bt_event_type {
	BT_EVENT_RECORD,	/* @kind, @from and @to are those of a record that is no run */
	BT_EVENT_STRUCK,	/* an interrupt, or the end of tracing, came at @from */
	BT_EVENT_OFF,		/* tracing ended */
	BT_EVENT_RESUMED,	/* the flow is at @to, and the way there is unknown */
	BT_EVENT_GAP,		/* @kind is an enum bt_loss; @from the last known address, or 0 */
	BT_EVENT_PAUSE,		/* what ran from here to the next event was out of scope */
	BT_EVENT_TASK,		/* the task with PID @to and name @string runs from here on */
	BT_EVENT_MARKER,	/* @string */
	BT_EVENT_PTWRITE,	/* @to is the value */
};

struct bt_event {
	u64 from, to;
	/*
	 * It happened at about @tsc, which never decreases, and is 0 before the first TSC
	 * packet. The trace next told the time @slack ticks after that.
	 */
	u64 tsc;
	u64 version;		/* of kernel text */
	const char *string;
	u32 slack;
	u16 kind;
	u8 type;		/* enum bt_event_type */
	bool is_direct;		/* the edge is a direct jump or call */
};

struct bt_events;

/* Returns NULL if @size is below BT_WINDOW_MIN_MEMORY. */
struct bt_events *bt_events_open(const struct bt_window *window, void *memory, size_t size);

/* These return NULL at the end. An event and its string last until the next call. */
const struct bt_event *bt_events_next(struct bt_events *events);
/* Only the edges, exactly by the counting rule, and the gaps. */
const struct bt_event *bt_events_next_edge(struct bt_events *events);

/* Whether trace was left out for its age, and whether @go_on or @max_work ended it early. */
bool bt_events_cut_off(const struct bt_events *events);
bool bt_events_gave_up(const struct bt_events *events);

/* Prints an edge or a gap as a line: "FROM TO" in bare hex, or "# gap: REASON". */
void bt_edge_show(struct seq_file *m, const struct bt_event *event);

#endif
