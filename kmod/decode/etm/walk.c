// SPDX-License-Identifier: GPL-2.0
/*
 * The rules of control flow, as a walk through the graph.
 *
 * After an indirect branch the flow waits at a place whose address is BT_ETM_NOWHERE. It
 * also waits after an exception, as a BT_ENTRY, and when it is lost, as a BT_RESUMED.
 *
 * Where trace and code disagree, the edge in hand ends at the next address that the trace
 * gives, as it does in OpenCSD, and a loss is counted.
 *
 * Each turn of the walk makes at most one node, for which the graph has room.
 */
#include <linux/bitops.h>
#include <linux/minmax.h>
#include <linux/types.h>

#include "decoder.h"

/* More code than this between two atoms is taken for bad trace. */
#define MAX_STRAIGHT	BIT(20)
/* So many blocks are searched for the end of a Q element. */
#define MAX_Q_BLOCKS	16
#define MAX_PACKET_ATOMS	24
#define ATOMS_PER_UNIT	2

/* The trace went on without the target of the edge. The graph heeds this flag only in thunks. */
#define OVERDUE		BT_PLACE_BY_JUMP

/* A return address is odd for T32, and else has this bit for A32. */
#define RETURN_A32	2

static const u8 edge_kinds[] = {
	[BT_INSN_OTHER] = BT_FLOWED,
	[BT_INSN_JUMP] = BT_JUMP,
	[BT_INSN_CALL] = BT_CALL,
	[BT_INSN_JUMP_INDIRECT] = BT_JUMP,
	[BT_INSN_CALL_INDIRECT] = BT_CALL,
	[BT_INSN_RETURN] = BT_RETURN,
	[BT_INSN_FAR_RETURN] = BT_FAR_RETURN,
};

static struct bt_node *here(struct bt_etm *etm, const struct bt_etm_walk *walk)
{
	return &etm->graph.nodes[walk->node];
}

static bool waits(const struct bt_node *node)
{
	return node->place.ip == BT_ETM_NOWHERE;
}

static bool is_lost(const struct bt_node *node)
{
	return waits(node) && (node->place.kind == BT_RESUMED || (node->place.flags & OVERDUE));
}

static u64 block_end(const struct bt_node *node)
{
	return bt_arm_wrap(node->place.ip + node->block.size, node->place.mode);
}

static u64 plain_address(u64 address)
{
	return address & ~BT_ETM_T32_BIT;
}

/* Moves the flow to @place, at an @address as the trace gives it. */
static void go_to(struct bt_etm *etm, struct bt_etm_walk *walk, struct bt_place place, u64 address)
{
	if (address & BT_ETM_T32_BIT)
		place.mode = BT_ARM_T32;
	else if (place.mode == BT_ARM_T32)
		place.mode = BT_ARM_A32;
	place.ip = plain_address(address);
	place.flags = 0;
	walk->node = bt_graph_node(&etm->graph, &place);
}

static struct bt_place fresh_place(const struct bt_node *node, u8 kind)
{
	return (struct bt_place){ .ip = BT_ETM_NOWHERE, .kind = kind, .mode = node->place.mode };
}

/* The edge to the present node, if any, goes uncounted. */
static void wait_as(struct bt_etm *etm, struct bt_etm_walk *walk, u8 kind)
{
	const struct bt_place place = fresh_place(here(etm, walk), kind);

	walk->node = bt_graph_node(&etm->graph, &place);
	walk->straight = 0;
}

static void note_loss(struct bt_etm *etm, struct bt_etm_walk *walk, enum bt_loss loss,
		      const char *why)
{
	const struct bt_node *node = here(etm, walk);

	bt_etm_note_loss(etm, loss, why, waits(node) ? node->place.from : node->place.ip);
	walk->unique = true;
}

static void lose(struct bt_etm *etm, struct bt_etm_walk *walk, enum bt_loss loss, const char *why)
{
	note_loss(etm, walk, loss, why);
	wait_as(etm, walk, BT_RESUMED);
}

static void push(struct bt_etm *etm, struct bt_etm_walk *walk, const struct bt_node *node)
{
	static const u8 tags[] = {
		[BT_ARM_A32] = RETURN_A32, [BT_ARM_T32] = BT_ETM_T32_BIT, [BT_ARM_A64] = 0
	};
	u16 entry = bt_graph_return(&etm->graph, block_end(node) | tags[node->place.mode]);

	walk->unique |= !bt_retstack_push(walk->stack, entry, &walk->effect, &walk->growth);
}

/* The flow goes on without an address: by the return stack, or not at all. */
static void stop_waiting(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	struct bt_place place = here(etm, walk)->place;
	u64 address;

	if (place.kind > BT_LAST_EDGE || (walk->stack && !walk->stack->depth)) {
		lose(etm, walk, BT_LOSS_BAD_TRACE, "the trace goes on without an address");
		return;
	}
	if (!walk->stack) {
		note_loss(etm, walk, BT_LOSS_BAD_TRACE, "an indirect branch has no target");
		place.flags = OVERDUE;
		walk->node = bt_graph_node(&etm->graph, &place);
		return;
	}
	address = etm->graph.returns[bt_retstack_top(walk->stack)];
	walk->unique |= !bt_retstack_pop(walk->stack, true, &walk->effect, &walk->growth);
	if (!(address & BT_ETM_T32_BIT)) {
		place.mode = address & RETURN_A32 ? BT_ARM_A32 : BT_ARM_A64;
		address &= ~(u64)RETURN_A32;
	}
	go_to(etm, walk, place, address);
}

/* The present node, with its block. Else NULL: the turn was spent on waiting or on a loss. */
static struct bt_node *enter(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	struct bt_node *node = here(etm, walk);

	if (likely(node->block.size))
		return node;
	if (waits(node))
		stop_waiting(etm, walk);
	else if (node->place.mode == BT_ETM_NO_MODE)
		lose(etm, walk, BT_LOSS_BAD_TRACE, "the trace goes on without a context");
	else if (bt_etm_read_block(etm, &node->block, node->place.ip, node->place.mode))
		lose(etm, walk, BT_LOSS_NO_CODE, "the code cannot be read");
	else
		return node;
	return NULL;
}

static struct bt_place successor(const struct bt_node *node, bool taken)
{
	const struct bt_block *block = &node->block;
	struct bt_place next = fresh_place(node, edge_kinds[block->class]);

	if (block->class == BT_INSN_OTHER) {
		next.ip = block_end(node);
		return next;
	}
	next.from = node->place.ip + block->last;
	if (!taken) {
		next.kind = BT_NOT_TAKEN;
		next.ip = block_end(node);
		return next;
	}
	if (block->marks & BT_ETM_COND)
		next.kind = BT_TAKEN;
	if (block->class == BT_INSN_JUMP || block->class == BT_INSN_CALL) {
		next.ip = bt_arm_wrap(block_end(node) + block->jump, next.mode);
		next.flags = BT_PLACE_DIRECT;
	}
	if (block->marks & BT_ETM_EXCHANGE)
		next.mode = next.mode == BT_ARM_T32 ? BT_ARM_A32 : BT_ARM_T32;
	return next;
}

/* The whole block of the present @node ran. */
static void leave(struct bt_etm *etm, struct bt_etm_walk *walk, struct bt_node *node, bool taken)
{
	bool fits = taken || (node->block.marks & (BT_ETM_MAY_FAIL | BT_ETM_NO_ATOM));
	u32 next = node->next[taken];

	if (!fits)
		note_loss(etm, walk, BT_LOSS_BAD_TRACE, "a branch with no condition was not taken");
	if (taken && walk->stack && (node->block.marks & BT_ETM_LINK))
		push(etm, walk, node);
	if (!next) {
		const struct bt_place place = successor(node, taken);

		next = bt_graph_node(&etm->graph, &place);
		/* A shortcut would hide the loss the next time. */
		node->next[taken] = fits ? next : 0;
	}
	bt_graph_pass(&etm->graph, walk->node, walk->weight);
	walk->node = next;
	walk->nr_nodes++;
}

/* Takes atoms for as long as there are shortcuts. Most of a miss, and of a replay, is this. */
static void take_known_atoms(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	u8 special = BT_ETM_NO_ATOM | (walk->stack ? BT_ETM_LINK : 0);
	u64 atoms = walk->atoms, weight = walk->weight;
	struct bt_node *nodes = etm->graph.nodes;
	unsigned int nr;
	u32 id = walk->node;

	for (; atoms > 1; atoms >>= 1) {
		u32 next = nodes[id].next[atoms & 1];

		if (!next || (nodes[id].block.marks & special))
			break;
		bt_graph_pass(&etm->graph, id, weight);
		id = next;
	}
	nr = __fls(walk->atoms) - __fls(atoms);
	etm->graph.budget -= nr / ATOMS_PER_UNIT;
	walk->nr_nodes += nr;
	walk->straight = nr ? 0 : walk->straight;
	walk->atoms = atoms;
	walk->node = id;
}

static void take_atoms(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	struct bt_node *node;

	take_known_atoms(etm, walk);
	if (walk->atoms == 1)
		return;
	if (is_lost(here(etm, walk))) {
		walk->atoms = 1;
		return;
	}
	node = enter(etm, walk);
	if (!node)
		return;
	if (!(node->block.marks & BT_ETM_NO_ATOM)) {
		leave(etm, walk, node, walk->atoms & 1);
		walk->atoms >>= 1;
		walk->straight = 0;
	} else if (walk->straight < MAX_STRAIGHT) {
		walk->straight += node->block.size;
		leave(etm, walk, node, false);
	} else {
		lose(etm, walk, BT_LOSS_BAD_TRACE, "the code has no branch for an atom");
	}
}

static void unpack_atoms(struct bt_etm_walk *walk)
{
	u64 packets = walk->move.atoms, atoms = 1;
	unsigned int nr = 0;

	do {
		u64 more = bt_etm_atoms[(u8)packets - BT_ETM_FIRST_ATOMS];

		/* This puts them in place of the stop bit. */
		atoms += (more - 1) << nr;
		nr += __fls(more);
		packets >>= BITS_PER_BYTE;
	} while (packets && nr + MAX_PACKET_ATOMS < BITS_PER_LONG);
	walk->move.atoms = packets;
	walk->atoms = atoms;
}

/* These make a turn of an operation, and return whether that completed it. */

/* An address overrules the code. But the code of a direct branch should have agreed. */
static bool take_target(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	const struct bt_place *place = &here(etm, walk)->place;
	bool certain = place->kind == BT_NOT_TAKEN || place->kind == BT_FLOWED ||
		       (place->flags & BT_PLACE_DIRECT);

	if (certain && place->ip != plain_address(walk->move.ip))
		note_loss(etm, walk, BT_LOSS_BAD_TRACE, "the code does not lead to an address");
	else if (certain && (place->mode == BT_ARM_T32) == (walk->move.ip & BT_ETM_T32_BIT))
		return true;
	go_to(etm, walk, *place, walk->move.ip);
	return true;
}

static bool take_context(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	struct bt_place place = here(etm, walk)->place;

	if (walk->move.ip)
		place.mode = BT_ARM_A64;
	else if (place.mode != BT_ARM_T32)
		place.mode = BT_ARM_A32;
	place.ip = bt_arm_wrap(place.ip, place.mode);
	/* Only T32 has addresses that are not multiples of four. */
	if (place.mode != BT_ARM_T32 && (place.ip & 2))
		lose(etm, walk, BT_LOSS_BAD_TRACE, "a T32 address in AArch64");
	else
		walk->node = bt_graph_node(&etm->graph, &place);
	return true;
}

/* The branches on the way were not taken. A flow that is lost resumes at the source. */
static bool take_source(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	struct bt_node *node = here(etm, walk);
	u64 offset = plain_address(walk->move.ip) - node->place.ip;

	if (is_lost(node)) {
		go_to(etm, walk, node->place, walk->move.ip);
		return false;
	}
	node = enter(etm, walk);
	if (!node)
		return !offset;
	if (offset == node->block.last && !(node->block.marks & BT_ETM_NO_ATOM)) {
		leave(etm, walk, node, true);
		return true;
	}
	if (offset < node->block.size || offset > MAX_STRAIGHT) {
		lose(etm, walk, BT_LOSS_BAD_TRACE, "the code does not lead to a source address");
		return !offset;
	}
	leave(etm, walk, node, false);
	return false;
}

static bool take_exception(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	struct bt_node *node = here(etm, walk);
	u64 offset = plain_address(walk->move.ip) - node->place.ip;

	if (!waits(node) && node->place.ip > plain_address(walk->move.ip)) {
		note_loss(etm, walk, BT_LOSS_BAD_TRACE, "the flow is past an exception");
		go_to(etm, walk, node->place, walk->move.ip);
		return false;
	}
	if (offset && !is_lost(node)) {
		node = enter(etm, walk);
		if (!node)
			return false;
		if (offset >= node->block.size && offset <= MAX_STRAIGHT &&
		    (node->block.marks & BT_ETM_NO_ATOM)) {
			leave(etm, walk, node, false);
			return false;
		}
		if (!bt_block_has(&node->block, offset)) {
			note_loss(etm, walk, BT_LOSS_BAD_TRACE,
				  "the code does not lead to an exception");
			offset = 0;
		}
	}
	if (!waits(node))
		bt_graph_report(&etm->graph, node, offset, walk->weight);
	wait_as(etm, walk, BT_ENTRY);
	return true;
}

/* The size of the first @nr instructions of @block, which has more. */
static unsigned int size_of_first(const struct bt_block *block, unsigned int nr)
{
	u64 ends = block->ends;

	while (--nr)
		ends &= ends - 1;
	return __ffs64(ends) + 1;
}

/* A Q element hides outcomes. So its path is known only if no branch comes before its end. */
static bool q_has_path(struct bt_etm *etm, const struct bt_node *node,
		       const struct bt_etm_move *move)
{
	u64 ip = node->place.ip, left = move->count, end = plain_address(move->ip);
	struct bt_block block = node->block;

	for (unsigned int i = 0; left && i < MAX_Q_BLOCKS; i++) {
		unsigned int nr = hweight64(block.ends);

		if (left < nr)
			return ip + size_of_first(&block, left) == end;
		if (block.class != BT_INSN_OTHER)
			return left == nr;
		ip = bt_arm_wrap(ip + block.size, node->place.mode);
		left -= nr;
		if (!left)
			return ip == end;
		if (bt_etm_read_block(etm, &block, ip, node->place.mode))
			break;
	}
	return false;
}

/* It ends as a target address does. */
static bool take_q(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	struct bt_etm_move *move = &walk->move;
	struct bt_node *node = here(etm, walk);
	unsigned int nr;

	if (is_lost(node)) {
		go_to(etm, walk, fresh_place(node, BT_RESUMED), move->ip);
		return true;
	}
	node = enter(etm, walk);
	if (!node)
		return false;
	if (!q_has_path(etm, node, move)) {
		lose(etm, walk, BT_LOSS_BAD_TRACE, "a Q element hides branches");
		return false;
	}
	nr = hweight64(node->block.ends);
	if (move->count < nr) {
		bt_graph_report(&etm->graph, node, size_of_first(&node->block, move->count),
				walk->weight);
		go_to(etm, walk, fresh_place(node, BT_FLOWED), move->ip);
		return true;
	}
	move->count -= nr;
	leave(etm, walk, node, node->block.class != BT_INSN_OTHER &&
	      (plain_address(move->ip) != block_end(node) || !(node->block.marks & BT_ETM_COND)));
	if (!move->count)
		move->op = BT_ETM_OP_TARGET;
	return false;
}

static bool take_op(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	switch (walk->move.op) {
	case BT_ETM_OP_TARGET:
		/* It counts nothing. */
		return walk->replay || take_target(etm, walk);
	case BT_ETM_OP_SOURCE:
		return take_source(etm, walk);
	case BT_ETM_OP_CONTEXT:
		return take_context(etm, walk);
	case BT_ETM_OP_EXCEPTION:
		return take_exception(etm, walk);
	case BT_ETM_OP_Q:
		return take_q(etm, walk);
	case BT_ETM_OP_BREAK:
		wait_as(etm, walk, BT_ENTRY);
		break;
	case BT_ETM_OP_UNSTACK:
		etm->stack.depth = 0;
	}
	return true;
}

void bt_etm_walk_begin(struct bt_etm_walk *walk, const struct bt_etm_move *move)
{
	walk->move = *move;
	walk->atoms = move->op == BT_ETM_OP_ATOMS ? move->ip : 1;
	walk->nr_nodes = 0;
	walk->straight = 0;
	walk->unique = false;
	walk->effect = (struct bt_effect){};
	walk->growth = 0;
}

bool bt_etm_walk(struct bt_etm *etm, struct bt_etm_walk *walk)
{
	for (; walk->replay || (etm->graph.budget > 0 && !etm->graph.full); etm->graph.budget--) {
		if (walk->atoms == 1 && walk->move.atoms && walk->move.op != BT_ETM_OP_Q)
			unpack_atoms(walk);
		if (walk->atoms > 1)
			take_atoms(etm, walk);
		else if (take_op(etm, walk))
			return true;
	}
	return false;
}
