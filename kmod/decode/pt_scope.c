// SPDX-License-Identifier: GPL-2.0
/*
 * Whose code the flow is in: which address space, and a task's or an interrupt's.
 *
 * Places inherit both, so the step cache needs neither. They change only by the
 * rules here, and a step that depends on @pt->scope is not cached.
 */
#include <linux/types.h>

#include "../ild/insn.h"
#include "pt_decoder.h"
#include "pt_note.h"

#define CONTEXT_FLAGS	(BT_PLACE_IRQ | BT_PLACE_UNKNOWN)
/* The end of an interrupt after a task's work. Another CPU may have seen its start. */
#define IRQ_EXIT	CONTEXT_FLAGS

static void set_context(struct bt_place *place, u8 context)
{
	place->flags = (place->flags & ~CONTEXT_FLAGS) | context;
}

void bt_pt_note(struct bt_pt *pt, u64 payload)
{
	struct bt_pt_scope *scope = &pt->scope;
	u64 value = bt_note_value(payload);

	pt->draft.spoiled = true;
	switch (bt_note_of(payload)) {
	case BT_NOTE_SPACE:
		scope->space = value;
		break;
	case BT_NOTE_CONTEXT:
		scope->announced = true;
		scope->announcement = value;
		break;
	case BT_NOTE_MUTE:
		scope->muted = value;
		break;
	default:
		break;
	}
}

void bt_pt_scope_lose_notes(struct bt_pt *pt)
{
	pt->scope.space = 0;
	pt->scope.muted = true;
}

/* Goes into a handler that returns to @ip, or anywhere if that is 0. Returns its context. */
static u8 enter_handler(struct bt_pt *pt, u8 context, u64 ip)
{
	struct bt_pt_scope *scope = &pt->scope;

	if (context != BT_PLACE_IRQ)
		scope->depth = 0;
	if (scope->depth == BT_PT_MAX_HANDLERS) {
		bt_pt_count_loss(pt, BT_LOSS_BAD_TRACE);
		pt->stats.error = "interrupts nest too deeply";
		return BT_PLACE_UNKNOWN;
	}
	scope->handlers[scope->depth++] = (struct bt_pt_handler){ ip, context };
	return BT_PLACE_IRQ;
}

static u8 announced_context(struct bt_pt *pt)
{
	u8 context = pt->scope.announcement & BT_NOTE_IN_UNKNOWN ? BT_PLACE_UNKNOWN : 0;

	for (unsigned int i = pt->scope.announcement & BT_NOTE_IN_IRQS; i; i--)
		context = enter_handler(pt, context, 0);
	return context;
}

static void place_in_space(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_place *place)
{
	if (!pt->config.read_user_code || !bt_is_user(place->ip))
		return;
	place->space = pt->scope.space;
	walk->unique = true;
}

void bt_pt_scope_start(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_place *place)
{
	const struct bt_place *before = &pt->graph.nodes[walk->node].place;
	u8 context = walk->node ? before->flags & CONTEXT_FLAGS : BT_PLACE_UNKNOWN;
	bool struck = walk->node && before->kind == BT_INTERRUPTED;

	place_in_space(pt, walk, place);
	if (!pt->config.role)
		return;
	walk->unique = true;
	if (pt->scope.announced)
		context = announced_context(pt);
	pt->scope.announced = false;

	if (bt_is_user(place->ip))
		context = 0;
	else if (place->kind == BT_ENTRY && pt->config.role(place->ip) == BT_ROLE_IRQ_ENTRY)
		context = enter_handler(pt, context, struck ? before->ip : 0);
	else if (struck && (context & BT_PLACE_IRQ))
		/* A fault's handler may go on at a fixup. */
		context = enter_handler(pt, context, 0);
	place->flags = context | (pt->scope.muted ? BT_PLACE_MUTED : 0);
}

void bt_pt_scope_far_return(struct bt_pt *pt, struct bt_pt_walk *walk, const struct bt_node *node,
			    struct bt_place *place)
{
	struct bt_pt_scope *scope = &pt->scope;
	const struct bt_pt_handler *handler;

	place_in_space(pt, walk, place);
	if (node->place.flags & BT_PLACE_IRQ)
		place->flags |= BT_PLACE_LEFT_IRQ;
	if (bt_is_user(place->ip) || (node->place.flags & CONTEXT_FLAGS) == IRQ_EXIT) {
		set_context(place, 0);
		return;
	}
	if (!(node->place.flags & BT_PLACE_IRQ) || !scope->depth)
		return;
	/* An IRET to the next instruction only serializes, and an NMI's may run the NMI again. */
	handler = &scope->handlers[scope->depth - 1];
	if (handler->ip ? place->ip == handler->ip :
			  place->ip != node->place.ip + node->block.size) {
		set_context(place, handler->context);
		scope->depth--;
	}
}

void bt_pt_scope_edge(const struct bt_pt *pt, struct bt_place *place)
{
	/* A tail call is a jump, and may be conditional. */
	bool enters = place->kind == BT_CALL || place->kind == BT_JUMP || place->kind == BT_TAKEN;
	bool in_task = !(place->flags & CONTEXT_FLAGS);

	if (!pt->config.role)
		return;
	if (enters && !in_task && pt->config.role(place->ip) == BT_ROLE_TASK_WORK)
		set_context(place, 0);
	if (place->kind == BT_RETURN && in_task && pt->config.role(place->ip) == BT_ROLE_IRQ_EXIT)
		set_context(place, IRQ_EXIT);
}

u8 bt_pt_scope_off(const struct bt_pt *pt, const struct bt_pt_walk *walk)
{
	const struct bt_node *node = &pt->graph.nodes[walk->node];

	if (!pt->config.role)
		return 0;
	if (!walk->node)
		return BT_PLACE_UNKNOWN;
	/* Only a return to user mode ends the context too. */
	return node->block.class == BT_INSN_FAR_RETURN ? 0 : node->place.flags & CONTEXT_FLAGS;
}
