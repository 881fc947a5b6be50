/* SPDX-License-Identifier: GPL-2.0 */
/* From reports to triggers: one for each bug, though it may pass several hooks. */
#ifndef BRTALLY_TRIGGER_BUG_H
#define BRTALLY_TRIGGER_BUG_H

#include <linux/ptrace.h>

#include "rule.h"

/* How the kernel got from the bug to the hook. */
enum bt_route {
	BT_BY_CALL,
	BT_BY_TRAP,
	BT_BY_WATCHDOG,		/* from an interrupt, or in a task that does nothing else */
};

/* A bit for each enum bt_report that fires. */
extern unsigned long bt_bug_reports;

/* These are safe in any context. @regs are those of a hook at a function's entry. */

/* A report begins. @title is a constant that starts the text of the cause. */
void bt_bug_report(enum bt_report report, const char *title, enum bt_route route,
		   struct pt_regs *regs);

/* This task's report goes on in a trap. Returns false if it has begun none. */
bool bt_bug_goes_on(struct pt_regs *regs);

/* The crash kernel is about to start. Its dump gets a window, whatever `stop_on` holds. */
void bt_bug_crash(void);

#endif
