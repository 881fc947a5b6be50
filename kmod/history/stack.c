// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>
#include <linux/types.h>

#include "line.h"
#include "stack.h"

#define MAX_CALL_SIZE	15
#define FRAMES_DROPPED	(BT_MAX_FRAMES / 4)

void bt_stack_reset(struct bt_stack *stack, unsigned int base, u8 context)
{
	stack->top = 0;
	stack->base = base;
	stack->frames[0] = (struct bt_frame){ .context = context };
}

struct bt_frame *bt_stack_push(struct bt_stack *stack, u64 site)
{
	struct bt_frame *caller;

	if (stack->top == BT_MAX_FRAMES - 1) {
		memmove(stack->frames, stack->frames + FRAMES_DROPPED,
			(BT_MAX_FRAMES - FRAMES_DROPPED) * sizeof(*stack->frames));
		stack->top -= FRAMES_DROPPED;
		stack->base += FRAMES_DROPPED;
	}
	caller = &stack->frames[stack->top++];
	caller[1] = (struct bt_frame){
		.site = site,
		.context = caller->context,
		.is_hidden = caller->is_hidden,
	};
	return &caller[1];
}

unsigned int bt_stack_find_call(const struct bt_stack *stack, u64 return_ip)
{
	for (unsigned int i = stack->top; i && !stack->frames[i].is_interrupt; i--) {
		if (stack->frames[i].site && return_ip - stack->frames[i].site - 1 < MAX_CALL_SIZE)
			return i;
	}
	return 0;
}

unsigned int bt_stack_find_interrupt(const struct bt_stack *stack)
{
	unsigned int i = stack->top;

	while (i && !stack->frames[i].is_interrupt)
		i--;
	return i;
}

/* The outermost report code among frame @i and those that led to it by calls, or NULL. */
static const struct bt_frame *find_report(const struct bt_stack *stack, int *i)
{
	const struct bt_frame *report = NULL;

	while (*i >= 0) {
		const struct bt_frame *frame = &stack->frames[(*i)--];

		if (frame->is_report)
			report = frame;
		if (frame->is_interrupt || !frame->site)
			break;
	}
	return report;
}

/*
 * Traps in report code, such as a hook's breakpoint, are passed over. A hardware interrupt
 * is not: the checker that it struck has nothing to do with a bug in its handler.
 */
static const struct bt_frame *end_at_call(const struct bt_stack *stack)
{
	const struct bt_frame *report, *outer;
	int i = stack->top;

	report = find_report(stack, &i);
	while (!stack->frames[i + 1].is_hardware && (outer = find_report(stack, &i)))
		report = outer;
	return report;
}

/* Under an IP filter, nothing tells how one chain of calls led to the next. */
static const struct bt_frame *end_at_latest_call(const struct bt_stack *stack)
{
	const struct bt_frame *report = NULL;

	for (int i = stack->top; i >= 0 && !report;)
		report = find_report(stack, &i);
	return report;
}

static const struct bt_frame *end_at_interrupt(const struct bt_stack *stack, u64 ip)
{
	for (int i = stack->top; i >= 0; i--) {
		const struct bt_frame *frame = &stack->frames[i];

		if (frame->is_interrupt && (!ip || frame->site == ip))
			return frame;
	}
	return NULL;
}

struct bt_cut bt_stack_ending(const struct bt_stack *stack, const struct bt_window *window)
{
	bool is_filtered = window->config.nr_ranges;
	const struct bt_frame *frame = NULL;

	if (window->ending == BT_END_AT_FREEZE)
		return (struct bt_cut){};
	/* The interrupt that is meant may have struck outside the filter. */
	if (window->ending == BT_END_AT_INTERRUPT && !window->end_ip && is_filtered)
		return (struct bt_cut){};
	if (window->ending == BT_END_AT_INTERRUPT || window->end_ip)
		frame = end_at_interrupt(stack, window->end_ip);
	if (!frame)
		frame = is_filtered ? end_at_latest_call(stack) : end_at_call(stack);
	return frame ? frame->cut : (struct bt_cut){};
}

struct bt_stack *bt_stacks_switch(struct bt_stacks *stacks, u64 pid)
{
	struct bt_stack *stack, *oldest = stacks->all;

	for (stack = stacks->all; stack < stacks->all + BT_MAX_STACKS; stack++) {
		if (stack->last_used && stack->pid == pid)
			break;
		if (stack->last_used < oldest->last_used)
			oldest = stack;
	}
	if (stack == stacks->all + BT_MAX_STACKS) {
		stack = oldest;
		stack->pid = pid;
		bt_stack_reset(stack, BT_UNKNOWN_DEPTH, BT_CONTEXT_TASK);
	}
	stack->last_used = ++stacks->nr_switches;
	return stack;
}

void bt_stacks_keep_only(struct bt_stacks *stacks, const struct bt_stack *kept)
{
	for (struct bt_stack *stack = stacks->all; stack < stacks->all + BT_MAX_STACKS; stack++) {
		if (stack != kept)
			stack->last_used = 0;
	}
}
