/* SPDX-License-Identifier: GPL-2.0 */
/* The calls and interrupts of each task that have yet to return, as far as a window tells. */
#ifndef BRTALLY_HISTORY_STACK_H
#define BRTALLY_HISTORY_STACK_H

#include <linux/types.h>

#include "window.h"

#define BT_MAX_FRAMES	64
#define BT_MAX_STACKS	16
/* The depth of code whose callers are unknown, which leaves room to return to them. */
#define BT_UNKNOWN_DEPTH	8

/* An event at which the history can end. */
struct bt_cut {
	u64 nr;			/* among the events, from 1; 0 if there is none */
	u64 ip;			/* of the branch, or where the interrupt struck */
};

struct bt_frame {
	u64 site;		/* of the call, or where the interrupt struck; 0 if unknown */
	/* An interrupt's beginning, or else where a function went into report code. */
	struct bt_cut cut;
	u8 context;		/* enum bt_context */
	bool is_interrupt;
	bool is_hardware;	/* an interrupt that the code it struck did not cause */
	bool is_report;		/* in itself */
	bool is_hidden;		/* what it runs gives no lines */
};

/* The first frame stands for all code whose call is not known. */
struct bt_stack {
	struct bt_frame frames[BT_MAX_FRAMES];
	unsigned int top;
	unsigned int base;	/* the depth of the first frame */
	u64 pid;
	u64 last_used;
};

/* Those of the tasks that ran last. */
struct bt_stacks {
	struct bt_stack all[BT_MAX_STACKS];
	u64 nr_switches;
};

static inline struct bt_frame *bt_stack_top(struct bt_stack *stack)
{
	return &stack->frames[stack->top];
}

void bt_stack_reset(struct bt_stack *stack, unsigned int base, u8 context);

/* The new frame has its caller's context, and is hidden if that is. */
struct bt_frame *bt_stack_push(struct bt_stack *stack, u64 site);

/* These give a frame's number, or 0. The call must lie within the innermost interrupt. */
unsigned int bt_stack_find_call(const struct bt_stack *stack, u64 return_ip);
unsigned int bt_stack_find_interrupt(const struct bt_stack *stack);

/* Where a history that ends with this stack is to be trimmed. */
struct bt_cut bt_stack_ending(const struct bt_stack *stack, const struct bt_window *window);

/* The stack of the task that runs next. Start with @stacks zeroed. */
struct bt_stack *bt_stacks_switch(struct bt_stacks *stacks, u64 pid);

/* Forgets the other tasks. */
void bt_stacks_keep_only(struct bt_stacks *stacks, const struct bt_stack *kept);

#endif
