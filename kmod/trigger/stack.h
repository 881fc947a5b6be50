/* SPDX-License-Identifier: GPL-2.0 */
/* What the stack says about a bug report that is beginning. Safe in any context. */
#ifndef BRTALLY_TRIGGER_STACK_H
#define BRTALLY_TRIGGER_STACK_H

#include <linux/ptrace.h>

/* A place in the code that called or was interrupted, and has yet to go on. */
struct bt_place {
	unsigned long ip;
	bool interrupted;	/* else @ip is a return address */
};

bool bt_in_same_function(const struct bt_place *a, const struct bt_place *b);

/* The functions that only find or report the bugs of their callers, as patterns. */
extern const char bt_report_code[];

/* In all of these, @regs are those of a hook at a function's entry. */

/* Whether the name of one of the nearest callers @matches. Modules are left out. */
bool bt_stack_has(struct pt_regs *regs, bool (*matches)(const char *function));

/* Who called the report code. */
struct bt_place bt_stack_caller(struct pt_regs *regs);

/* Where the innermost interrupt, fault or trap struck; all zero if none did. */
struct bt_place bt_stack_interrupted(struct pt_regs *regs);

/* Whether @outer is @inner, one of its callers, or where the interrupt that it runs in struck. */
bool bt_stack_leads(struct pt_regs *regs, const struct bt_place *outer,
		    const struct bt_place *inner);

#endif
