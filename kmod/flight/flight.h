/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder, as its triggers and settings see it. In flight mode each CPU
 * traces into a circular ring that nothing reads until something asks.
 */
#ifndef BRTALLY_FLIGHT_FLIGHT_H
#define BRTALLY_FLIGHT_FLIGHT_H

#include <linux/types.h>

#include "fs/control.h"
#include "history/window.h"

/* A longer text of a cause is cut. */
#define BT_CAUSE_SIZE	128

enum bt_severity {
	BT_SURVIVABLE,	/* after the first, these are rate-limited */
	BT_OOPS,	/* always gets a window */
	BT_PANIC,	/* likewise, and tracing never goes on */
};

struct bt_cause {
	const char *text;	/* one line, without addresses; it is copied */
	/* Optional: its name follows the text. The search would flood a running trace. */
	unsigned long place;
	bool place_is_return;	/* it is the address after a call */
	enum bt_severity severity;
	/* Where the history of this CPU ends, as in struct bt_window. */
	enum bt_ending ending;
	u64 end_ip;
	/* Optional: the functions that only report bugs, as in history/patterns.h. It is kept. */
	const char *report_code;
};

/*
 * Stops all CPUs. In flight mode it keeps their rings as a window, prints the last
 * lines of this CPU to the kernel log, and lets tracing go on. In count mode tracing
 * stays off until `enable` is written. Does nothing while tracing is paused.
 *
 * Needs interrupts off. Safe in an NMI, on several CPUs at once, and inside itself. It
 * takes no lock, allocates nothing and takes bounded time. The lines reach the console
 * with the next printk(), or when interrupts are on again.
 * Returns false if the trigger was skipped, or got no turn to print.
 */
bool bt_flight_trigger(const struct bt_cause *cause);

/* Whether `mode` is flight. Safe in any context; it changes under bt_session_mutex. */
bool bt_flight_mode(void);

/* `mode` and `options/log_lines`, for bt_control_store(). */
extern const struct bt_control bt_mode_control, bt_log_lines_control;

#endif
