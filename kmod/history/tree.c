// SPDX-License-Identifier: GPL-2.0
/*
 * The stack is only for show: a return that matches no call still gives its line, and
 * what follows is indented a little wrongly at worst.
 */
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#include "tree.h"

#define CALL_SIZE	5
#define IRET_SIZE	2

/* Code whose calls are not shown, and code whose inside is not. */
#define UNSEEN		(BT_CODE_OWN | BT_CODE_SANITIZER)
#define OPAQUE		(UNSEEN | BT_CODE_REPORT)

static struct bt_span span_of(struct bt_tree *tree, u64 ip)
{
	return bt_span_of(tree->names, tree->event->version, ip);
}

static struct bt_frame *top(struct bt_tree *tree)
{
	return bt_stack_top(tree->stack);
}

static bool is_filtered(const struct bt_tree *tree)
{
	return tree->names->window->config.nr_ranges;
}

static bool is_own(struct bt_tree *tree, u64 ip)
{
	return span_of(tree, ip).flags & BT_CODE_OWN;
}

static bool is_shown(struct bt_tree *tree, const struct bt_span *span)
{
	return !top(tree)->is_hidden && !(span->flags & OPAQUE);
}

static void add_line(struct bt_tree *tree, struct bt_line line)
{
	tree->just_called = false;
	if (!tree->fold)
		return;
	line.tsc = tree->event->tsc;
	line.version = tree->event->version;
	line.context = top(tree)->context;
	line.depth = min_t(unsigned int, tree->stack->base + tree->stack->top, BT_MAX_DEPTH);
	bt_fold_add(tree->fold, &line);
}

static void add(struct bt_tree *tree, enum bt_line_type type, u64 from, u64 to)
{
	add_line(tree, (struct bt_line){ .type = type, .from = from, .to = to });
}

/* For a line that leads to @to in @span. */
static void add_arrival(struct bt_tree *tree, enum bt_line_type type, u64 from, u64 to,
			const struct bt_span *span)
{
	bool to_function = !(span->flags & BT_CODE_UNNAMED) && bt_span_begins_at(span, to);

	add_line(tree, (struct bt_line){
		.type = type,
		.from = from,
		.to = to_function ? span->start + span->lead : to,
		.to_function = to_function,
	});
}

static void reset_stack(struct bt_tree *tree, unsigned int base, enum bt_context context)
{
	bt_stack_reset(tree->stack, base, context);
	tree->at_outset = false;
}

/* The top frame runs the function @span from here on, which @site led to. */
static void begin_function(struct bt_tree *tree, const struct bt_span *span, u64 site)
{
	const struct bt_window *window = tree->names->window;
	struct bt_frame *frame = top(tree);
	bool holds_end = !frame->is_interrupt && window->ending == BT_END_AT_CALL &&
			 window->end_ip && bt_span_has(span, window->end_ip);
	struct bt_stack *stack = tree->stack;
	unsigned int interrupt;

	if (span->flags & OPAQUE)
		frame->is_hidden = true;
	if (!frame->is_report && ((span->flags & BT_CODE_REPORT) || holds_end)) {
		frame->is_report = true;
		if (!frame->is_interrupt)
			frame->cut = (struct bt_cut){ tree->nr_events, site };
	}
	if (span->flags & BT_CODE_SOFTIRQ)
		frame->context = BT_CONTEXT_SOFTIRQ;
	if (span->flags & BT_CODE_IRQ_EXIT) {
		interrupt = bt_stack_find_interrupt(stack);
		frame->context = interrupt ? stack->frames[interrupt - 1].context : BT_CONTEXT_TASK;
	}
}

static void call(struct bt_tree *tree, u64 site, u64 ip)
{
	struct bt_span from = span_of(tree, site), to = span_of(tree, ip);
	bool shown = is_shown(tree, &from) && !(to.flags & (UNSEEN | BT_CODE_THUNK));

	/* Such calls are tricks that never return, as for filling the return stack buffer. */
	if ((from.flags & BT_CODE_THUNK) || ip == site + CALL_SIZE ||
	    (bt_span_has(&from, ip) && !bt_span_begins_at(&to, ip)))
		return;
	/* Tracing ends and starts at different depths of brtally's code. */
	if (from.flags & to.flags & BT_CODE_OWN)
		return;
	if (shown)
		add_arrival(tree, BT_LINE_CALL, site, ip, &to);
	bt_stack_push(tree->stack, site)->is_hidden |= !shown && !(to.flags & BT_CODE_THUNK);
	begin_function(tree, &to, site);
	if (shown)
		tree->just_called = true;
}

static void jump(struct bt_tree *tree, u64 site, u64 ip, bool is_direct)
{
	struct bt_span from = span_of(tree, site), to = span_of(tree, ip);
	bool is_tail_call = !bt_span_has(&from, ip) && bt_span_begins_at(&to, ip) &&
			    !(to.flags & BT_CODE_COLD) &&
			    !(from.flags & to.flags & BT_CODE_UNNAMED);

	if ((to.flags & BT_CODE_THUNK) || (from.flags & to.flags & BT_CODE_OWN))
		return;
	if (is_shown(tree, &from) && !(to.flags & UNSEEN)) {
		if (is_tail_call)
			add_arrival(tree, BT_LINE_JUMP, site, ip, &to);
		else if (!is_direct)
			add(tree, BT_LINE_JUMP, site, ip);
	}
	if (is_tail_call)
		begin_function(tree, &to, site);
}

static void branch(struct bt_tree *tree, u64 site, u64 ip, bool taken)
{
	struct bt_span from = span_of(tree, site);

	if (from.flags & BT_CODE_THUNK)
		return;
	if (is_shown(tree, &from))
		add(tree, taken ? BT_LINE_TAKEN : BT_LINE_NOT_TAKEN, site, 0);
	if (taken && !bt_span_has(&from, ip))
		jump(tree, site, ip, true);
}

/* The flow leaves the first frame, for code in @context. */
static void rise(struct bt_tree *tree, enum bt_context context)
{
	struct bt_stack *stack = tree->stack;

	if (tree->at_outset) {
		tree->outset.depth++;
		/* Nothing had told that the code so far was no task's. */
		if (context == BT_CONTEXT_SOFTIRQ)
			tree->outset.context = BT_CONTEXT_UNKNOWN;
	}
	bt_stack_reset(stack, stack->base - !!stack->base, context);
}

/* A function that gave no line needs none for its return. */
static void return_from(struct bt_tree *tree, unsigned int nr, u64 ip, const struct bt_span *to)
{
	struct bt_stack *stack = tree->stack;

	if (nr && nr == stack->top && tree->just_called)
		tree->just_called = false;
	else if (!(to->flags & OPAQUE) && (!nr || !stack->frames[nr].is_hidden))
		add(tree, BT_LINE_RETURN, 0, ip);
}

static void near_return(struct bt_tree *tree, u64 site, u64 ip)
{
	struct bt_stack *stack = tree->stack;
	unsigned int nr = bt_stack_find_call(stack, ip);
	struct bt_span to = span_of(tree, ip);
	u8 context = top(tree)->context;

	if (!nr) {
		if (to.flags & (BT_CODE_OWN | BT_CODE_THUNK))
			return;
		/* A call of brtally from outside the filter got no frame. */
		if (is_filtered(tree) && is_own(tree, site))
			return;
		/* A return to a trampoline, such as a kretprobe's, which then returns for it. */
		if (!(to.flags & BT_CODE_UNNAMED) && ip == to.start + to.lead) {
			jump(tree, site, ip, false);
			return;
		}
		if (!top(tree)->is_interrupt)
			nr = stack->top;
	}
	return_from(tree, nr, ip, &to);
	if (nr)
		stack->top = nr - 1;
	else if (stack->top)
		return;
	else if (to.flags & BT_CODE_SOFTIRQ)
		rise(tree, BT_CONTEXT_SOFTIRQ);
	else
		rise(tree, context == BT_CONTEXT_SOFTIRQ ? BT_CONTEXT_UNKNOWN : context);
}

static void far_return(struct bt_tree *tree, u64 site, u64 ip)
{
	unsigned int nr = bt_stack_find_interrupt(tree->stack);

	/* An IRET to the next instruction only serializes. */
	if (ip == site + IRET_SIZE)
		return;
	if (!nr || !tree->stack->frames[nr].is_hidden)
		add(tree, BT_LINE_IRET, 0, ip);
	tree->just_called = false;
	if (nr) {
		tree->stack->top = nr - 1;
		return;
	}
	if (tree->at_outset)
		tree->outset.context = BT_CONTEXT_UNKNOWN;
	rise(tree, BT_CONTEXT_TASK);
}

/* @cut is where it struck, if that was in traced code. */
static void begin_handler(struct bt_tree *tree, u64 ip, const struct bt_span *to, struct bt_cut cut)
{
	const struct bt_pt_config *config = &tree->names->window->config;
	struct bt_frame *frame = bt_stack_push(tree->stack, cut.ip);

	frame->is_interrupt = true;
	frame->is_hardware = (to->flags & (BT_CODE_NMI | BT_CODE_HARDIRQ)) ||
			     (config->role && config->role(ip) == BT_ROLE_IRQ_ENTRY);
	frame->is_hidden = false;
	frame->cut = cut;
	if (frame->is_hardware)
		frame->context = to->flags & BT_CODE_NMI ? BT_CONTEXT_NMI : BT_CONTEXT_HARDIRQ;
	begin_function(tree, to, cut.ip);
}

/* The flow comes into an IP filter's ranges. */
static void enter_ranges(struct bt_tree *tree, u64 ip, const struct bt_span *to)
{
	struct bt_stack *stack = tree->stack;
	unsigned int nr = bt_stack_find_call(stack, ip), interrupt = bt_stack_find_interrupt(stack);
	u64 struck_ip = interrupt ? stack->frames[interrupt].site : 0;

	if (nr) {
		return_from(tree, nr, ip, to);
		stack->top = nr - 1;
	} else if (struck_ip && ip == struck_ip) {
		stack->top = interrupt - 1;
	} else if (struck_ip && bt_span_has(to, struck_ip) && !bt_span_begins_at(to, ip)) {
		/* A trap or a fault may go on elsewhere in its function. */
		add(tree, BT_LINE_IRET, 0, ip);
		stack->top = interrupt - 1;
	} else if (!(to->flags & BT_CODE_OWN)) {
		add_arrival(tree, BT_LINE_ENTER, 0, ip, to);
		bt_stack_push(stack, 0)->is_hidden = false;
		begin_function(tree, to, 0);
	}
}

static void leave_ranges(struct bt_tree *tree)
{
	struct bt_frame *frame = top(tree);

	if (tree->struck.nr && !is_own(tree, tree->struck.ip)) {
		frame = bt_stack_push(tree->stack, tree->struck.ip);
		frame->is_interrupt = true;
		frame->cut = tree->struck;
	} else if (tree->jump_site && !is_own(tree, tree->jump_site)) {
		/* Its caller is outside too, so no return will end this frame. */
		tree->stack->top -= tree->stack->top && !frame->site;
	}
}

static void enter(struct bt_tree *tree, u64 ip)
{
	struct bt_span to = span_of(tree, ip);
	struct bt_cut struck = tree->struck;

	if (struck.nr && !tree->is_off) {
		add_arrival(tree, BT_LINE_INTERRUPT, struck.ip, ip, &to);
		begin_handler(tree, ip, &to, (struct bt_cut){ tree->nr_events, struck.ip });
	} else if (is_filtered(tree)) {
		enter_ranges(tree, ip, &to);
	} else if ((to.flags & BT_CODE_OWN) || (struck.nr && struck.ip == ip)) {
		return;
	} else if (!(to.flags & BT_CODE_UNNAMED) && !bt_span_begins_at(&to, ip) &&
		   !(to.flags & BT_CODE_HARDIRQ)) {
		/* The driver switched tracing on through a function of the kernel. */
		if (is_shown(tree, &to))
			add(tree, BT_LINE_RESUME, 0, ip);
	} else {
		reset_stack(tree, 0, BT_CONTEXT_TASK);
		add_arrival(tree, BT_LINE_ENTER, 0, ip, &to);
		begin_handler(tree, ip, &to, (struct bt_cut){ tree->nr_events, 0 });
	}
}

static void add_record(struct bt_tree *tree, const struct bt_event *event)
{
	enum bt_kind kind = event->kind & BT_KIND_MASK;
	bool is_conditional = kind == BT_TAKEN || kind == BT_NOT_TAKEN || kind == BT_TAKEN_OUT;

	tree->jump_site = is_conditional || kind == BT_JUMP ? event->from : 0;
	if ((event->kind & BT_IN_THUNK) || ((event->kind & BT_INTO_THUNK) && !is_conditional))
		return;
	if (event->kind & BT_INTO_THUNK)
		branch(tree, event->from, event->from, true);
	else if (is_conditional)
		branch(tree, event->from, event->to, kind != BT_NOT_TAKEN);
	else if (kind == BT_CALL || kind == BT_THUNK_CALL)
		call(tree, event->from, event->to);
	else if (kind == BT_RETURN)
		near_return(tree, event->from, event->to);
	else if (kind == BT_FAR_RETURN)
		far_return(tree, event->from, event->to);
	else if (kind == BT_ENTRY)
		enter(tree, event->to);
	else
		jump(tree, event->from, event->to, event->is_direct);
}

/* Without an IP filter, only a return to user mode ends tracing by a branch. */
static void switch_off(struct bt_tree *tree)
{
	tree->is_off = true;
	if (is_filtered(tree)) {
		leave_ranges(tree);
	} else if (!tree->struck.nr) {
		reset_stack(tree, 0, BT_CONTEXT_TASK);
		add(tree, BT_LINE_LEAVE, 0, 0);
	}
}

static void switch_task(struct bt_tree *tree, const struct bt_event *event)
{
	if (tree->has_task) {
		tree->at_outset = false;
		tree->stack = bt_stacks_switch(&tree->stacks, event->to);
	}
	tree->stack->pid = event->to;
	tree->has_task = true;
	add_line(tree, (struct bt_line){
		.type = BT_LINE_TASK, .to = event->to, .string = event->string,
	});
}

static void add_gap(struct bt_tree *tree, const struct bt_event *event)
{
	add(tree, BT_LINE_GAP, event->from, event->kind);
	/* These leave the flow where it was. */
	if (event->kind == BT_LOSS_LOOP || event->kind == BT_LOSS_NMI)
		return;
	reset_stack(tree, BT_UNKNOWN_DEPTH, BT_CONTEXT_UNKNOWN);
	tree->struck.nr = 0;
}

/* No task is where it was once tracing goes on. */
static void add_pause(struct bt_tree *tree)
{
	add(tree, BT_LINE_PAUSE, 0, 0);
	bt_stacks_keep_only(&tree->stacks, tree->stack);
	reset_stack(tree, BT_UNKNOWN_DEPTH, BT_CONTEXT_UNKNOWN);
}

void bt_tree_add(struct bt_tree *tree, const struct bt_event *event)
{
	struct bt_span span;

	tree->event = event;
	tree->nr_events++;
	switch (event->type) {
	case BT_EVENT_RECORD:
		add_record(tree, event);
		tree->struck.nr = 0;
		tree->is_off = false;
		break;
	case BT_EVENT_STRUCK:
		tree->struck = (struct bt_cut){ tree->nr_events, event->from };
		tree->jump_site = 0;
		tree->is_off = false;
		break;
	case BT_EVENT_OFF:
		switch_off(tree);
		break;
	case BT_EVENT_RESUMED:
		span = span_of(tree, event->to);
		if (!(span.flags & BT_CODE_OWN))
			add(tree, BT_LINE_RESUME, 0, event->to);
		tree->struck.nr = 0;
		tree->is_off = false;
		break;
	case BT_EVENT_GAP:
		add_gap(tree, event);
		break;
	case BT_EVENT_PAUSE:
		add_pause(tree);
		break;
	case BT_EVENT_TASK:
		switch_task(tree, event);
		break;
	case BT_EVENT_MARKER:
		add_line(tree, (struct bt_line){ .type = BT_LINE_MARKER, .string = event->string });
		break;
	case BT_EVENT_PTWRITE:
		add(tree, BT_LINE_PTWRITE, 0, event->to);
		break;
	}
}

void bt_tree_end(struct bt_tree *tree, const struct bt_event *event, u64 ip)
{
	tree->event = event;
	if (ip)
		add(tree, BT_LINE_END, ip, 0);
}

void bt_tree_start(struct bt_tree *tree, struct bt_names *names, struct bt_fold *fold,
		   struct bt_outset outset)
{
	memset(tree, 0, sizeof(*tree));
	tree->names = names;
	tree->fold = fold;
	tree->stack = bt_stacks_switch(&tree->stacks, U64_MAX);
	bt_stack_reset(tree->stack, outset.depth, outset.context);
	tree->at_outset = true;
}
