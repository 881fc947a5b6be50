// SPDX-License-Identifier: GPL-2.0
/*
 * The plain walker: the rules by which packets steer the flow through the code.
 *
 * The flow goes no further than the packets prove. It rests at the target of the
 * last branch that had a packet, and that edge is counted when the flow moves on.
 */
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#include "pt_walk.h"

/* The most blocks between two branches that have packets. */
#define MAX_HOPS	65536

/* The edge that each class of branch makes; for a conditional one, if taken. */
static const u8 edge_kinds[] = {
	[BT_INSN_COND] = BT_TAKEN,
	[BT_INSN_JUMP] = BT_JUMP,
	[BT_INSN_CALL] = BT_CALL,
	[BT_INSN_JUMP_INDIRECT] = BT_JUMP,
	[BT_INSN_CALL_INDIRECT] = BT_CALL,
	[BT_INSN_RETURN] = BT_RETURN,
	[BT_INSN_FAR_CALL] = BT_FAR,
	[BT_INSN_FAR_JUMP] = BT_FAR,
	[BT_INSN_FAR_RETURN] = BT_FAR_RETURN,
};

static struct bt_node *here(const struct bt_pt *pt, const struct bt_pt_walk *walk)
{
	return &pt->graph.nodes[walk->node];
}

static void tap(const struct bt_pt *pt, enum bt_pt_turn turn, u64 ip)
{
	if (unlikely(pt->config.tap))
		pt->config.tap(pt->config.ctx, turn, ip);
}

void bt_pt_drop_flow(struct bt_pt *pt)
{
	pt->walk.node = 0;
	pt->walk.nr_bits = 0;
	pt->walk.waiting = false;
	pt->walk.unique = true;
	pt->stack.depth = 0;
	pt->draft.spoiled = true;
	bt_pt_forget_sites(pt);
}

void bt_pt_count_loss(struct bt_pt *pt, enum bt_loss loss)
{
	pt->stats.loss[loss]++;
	tap(pt, BT_TURN_LOSS + loss, here(pt, &pt->walk)->place.ip);
}

void bt_pt_lose(struct bt_pt *pt, enum bt_loss loss, const char *why)
{
	bt_pt_count_loss(pt, loss);
	pt->stats.error = why;
	pt->stats.error_offset = pt->offset;
	pt->stats.error_ip = here(pt, &pt->walk)->place.ip;
	bt_pt_drop_flow(pt);
}

/* Never happens in a replay. The move ends here, unless it is a sync point itself. */
static __cold void fail_for(struct bt_pt *pt, enum bt_loss loss, const char *why)
{
	struct bt_pt_move *move = &pt->walk.move;

	bt_pt_lose(pt, loss, why);
	move->tnts = 0;
	if (move->op != BT_OP_SYNC && move->op != BT_OP_IDLE)
		move->op = BT_OP_NONE;
}

static void fail(struct bt_pt *pt, const char *why)
{
	fail_for(pt, BT_LOSS_BAD_TRACE, why);
}

static noinline bool read_block(struct bt_pt *pt, struct bt_node *node)
{
	int err;

	if (node->place.kind >= BT_INTERRUPTED) {
		fail(pt, node->place.kind == BT_OFF ? "a branch while tracing is off" :
						      "an interrupt without a target");
		return false;
	}
	err = bt_graph_read(&pt->graph, node);
	if (!err)
		return true;
	bt_graph_report(&pt->graph, node, 0, 1);
	if (err == -ENODATA)
		fail_for(pt, BT_LOSS_NO_CODE, "the code cannot be read");
	else
		fail(pt, "the code is no instruction");
	return false;
}

/* Makes sure of @node's block, or fails. */
static __always_inline bool need_block(struct bt_pt *pt, struct bt_node *node)
{
	return likely(node->block.size) || read_block(pt, node);
}

static noinline void pass_in_order(struct bt_pt *pt, const struct bt_node *node)
{
	bt_graph_report(&pt->graph, node, node->block.size, 1);
	tap(pt, needs_packet(&node->block) ? BT_TURN_PACKET : BT_TURN_HOP, 0);
}

/* The whole block ran. */
static __always_inline void pass(struct bt_pt *pt, struct bt_pt_walk *walk,
				 const struct bt_node *node)
{
	if (unlikely(pt->config.tap))
		pass_in_order(pt, node);
	else
		bt_graph_pass(&pt->graph, walk->node, walk->weight);
	if (unlikely(node->block.marks & BT_BLOCK_SWITCH)) {
		bt_pt_forget_sites(pt);
		walk->unique = true;
	}
}

/* Only the instructions before @ip ran. */
static void pass_until(struct bt_pt *pt, struct bt_pt_walk *walk, const struct bt_node *node,
		       u64 ip)
{
	bt_graph_report(&pt->graph, node, ip - node->place.ip, walk->weight);
}

/* Ends the move's operation at @place. */
static void arrive(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_place place)
{
	place.mode = walk->move.mode;
	walk->node = bt_graph_node(&pt->graph, &place);
	walk->move.op = BT_OP_NONE;
}

static void start_at(struct bt_pt *pt, struct bt_pt_walk *walk, u8 kind)
{
	struct bt_place place = { .ip = walk->move.ip, .kind = kind };

	tap(pt, kind == BT_ENTRY ? BT_TURN_PACKET : BT_TURN_RESUMED, place.ip);
	bt_pt_scope_start(pt, walk, &place);
	arrive(pt, walk, place);
}

static void switch_off(struct bt_pt *pt, struct bt_pt_walk *walk)
{
	tap(pt, BT_TURN_OFF, 0);
	arrive(pt, walk, (struct bt_place){ .kind = BT_OFF, .flags = bt_pt_scope_off(pt, walk) });
}

static void push(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	if (unlikely(!node->next[0]))
		node->next[0] = bt_graph_return(&pt->graph, block_end(node));
	if (!bt_retstack_push(walk->stack, node->next[0], &walk->effect, &walk->growth))
		walk->unique = true;
}

/* Every near return pops, whether or not it @uses the entry. */
static __always_inline void pop(struct bt_pt_walk *walk, bool uses)
{
	if (!bt_retstack_pop(walk->stack, uses, &walk->effect, &walk->growth))
		walk->unique = true;
}

static noinline u32 link_direct(struct bt_pt *pt, struct bt_node *node, bool taken)
{
	u8 class = node->block.class;
	struct bt_place next;

	if (taken)
		next = bt_node_successor(node, edge_kinds[class], target(node));
	else
		next = bt_node_successor(node, class == BT_INSN_COND ? BT_NOT_TAKEN : BT_FLOWED,
					 block_end(node));
	bt_pt_scope_edge(pt, &next);
	node->next[taken] = bt_graph_node(&pt->graph, &next);
	return node->next[taken];
}

static __always_inline void go_direct(struct bt_pt *pt, struct bt_pt_walk *walk,
				      struct bt_node *node, bool taken)
{
	pass(pt, walk, node);
	walk->node = likely(node->next[taken]) ? node->next[taken] : link_direct(pt, node, taken);
}

static void go_indirect(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node, u64 ip,
			u8 mode)
{
	const struct bt_place *last = &pt->graph.nodes[node->next[1]].place;
	bool far_return = node->block.class == BT_INSN_FAR_RETURN;

	pass(pt, walk, node);
	if (!node->next[1] || last->ip != ip || last->mode != mode || far_return) {
		struct bt_place next = bt_node_successor(node, edge_kinds[node->block.class], ip);

		next.mode = mode;
		if (far_return) {
			bt_pt_unpark(pt, &next);
			bt_pt_scope_far_return(pt, walk, node, &next);
			walk->unique = true;
		} else {
			bt_pt_scope_edge(pt, &next);
		}
		node->next[1] = bt_graph_node(&pt->graph, &next);
	}
	walk->node = node->next[1];
	walk->nr_hops = 0;
}

/* Passes a block that needs no packet. Loops of those are found as Brent does. */
static __always_inline void hop(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	if (unlikely((walk->nr_hops && node->place.ip == walk->loop_ip) ||
		     walk->nr_hops == MAX_HOPS)) {
		fail(pt, "the code never reaches a branch that has a packet");
		return;
	}
	if (is_power_of_2(++walk->nr_hops))
		walk->loop_ip = node->place.ip;
	/* A call to the next instruction only asks for its address. */
	if (walk->stack && node->block.class == BT_INSN_CALL && node->block.jump)
		push(pt, walk, node);
	go_direct(pt, walk, node, node->block.class != BT_INSN_OTHER);
}

static __always_inline bool next_bit(struct bt_pt_walk *walk)
{
	walk->nr_hops = 0;
	return walk->bits >> --walk->nr_bits & 1;
}

static __always_inline void use_bit(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	if (!need_block(pt, node))
		return;
	if (node->block.class == BT_INSN_COND) {
		go_direct(pt, walk, node, next_bit(walk));
	} else if (!needs_packet(&node->block)) {
		hop(pt, walk, node);
	} else if (node->block.class == BT_INSN_RETURN && walk->stack) {
		u16 top = bt_retstack_top(walk->stack);

		if (!next_bit(walk) || !top) {
			fail(pt, "a compressed return without its call");
			return;
		}
		pop(walk, true);
		go_indirect(pt, walk, node, pt->graph.returns[top], node->place.mode);
	} else {
		walk->waiting = true;
	}
}

/* @packet has a stop bit. */
static __always_inline void load_bits(struct bt_pt *pt, struct bt_pt_walk *walk, u64 packet)
{
	if (unlikely(walk->nr_bits)) {
		fail(pt, "a TNT where a TIP is due");
		return;
	}
	walk->bits = packet;
	walk->nr_bits = __fls(packet);
}

static void take_tip(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	u8 class;

	if (node->place.kind == BT_INTERRUPTED) {
		if (node->place.flags & BT_PLACE_IN_THUNK) {
			bt_pt_park(pt, &node->place);
			walk->unique = true;
		}
		start_at(pt, walk, BT_ENTRY);
		return;
	}
	if (!need_block(pt, node))
		return;
	if (!needs_packet(&node->block)) {
		hop(pt, walk, node);
		return;
	}
	class = node->block.class;
	if (class == BT_INSN_COND || class == BT_INSN_TRAP) {
		fail(pt, "a TIP without an indirect branch");
		return;
	}
	if (walk->stack && class == BT_INSN_CALL_INDIRECT)
		push(pt, walk, node);
	else if (walk->stack && class == BT_INSN_RETURN)
		pop(walk, false);
	go_indirect(pt, walk, node, walk->move.ip, walk->move.mode);
	walk->move.op = BT_OP_NONE;
	walk->waiting = false;
}

/*
 * Whether the move's IP is that of an instruction in @node. If not, the flow has
 * moved on or failed. No code is needed at that IP: fetching it may have faulted.
 */
static bool reach(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	u64 offset = walk->move.ip - node->place.ip;

	if (!offset && node->place.kind < BT_INTERRUPTED) {
		if (!node->block.size && bt_graph_read(&pt->graph, node))
			walk->unique = true;
		return true;
	}
	if (!need_block(pt, node))
		return false;
	if (bt_block_has(&node->block, offset))
		return true;
	if (needs_packet(&node->block))
		fail(pt, "the code does not lead to a FUP's address");
	else
		hop(pt, walk, node);
	return false;
}

static void interrupt(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	u64 ip = walk->move.ip;
	struct bt_place next;

	if (!reach(pt, walk, node))
		return;
	pass_until(pt, walk, node, ip);
	/* The flow is still known, but not how often it came by here. */
	if (!walk->replay && bt_pt_loops_silently(pt, node, ip)) {
		bt_pt_count_loss(pt, BT_LOSS_LOOP);
		walk->unique = true;
	}
	tap(pt, BT_TURN_STRUCK, ip);
	next = bt_node_successor(node, BT_INTERRUPTED, ip);
	/* The address is kept only where it matters, which saves nodes and steps. */
	if ((pt->config.errata & BT_PT_SKD022) && (node->block.marks & BT_BLOCK_VM_ENTRY) &&
	    ip == node->place.ip + node->block.last)
		next.from = ip;
	else if (!(next.flags & BT_PLACE_IN_THUNK) && !pt->config.role)
		next.ip = 0;
	arrive(pt, walk, next);
}

static void check_position(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	u64 ip = walk->move.ip;

	if (walk->move.op == BT_OP_SYNC && walk->move.mode != node->place.mode) {
		fail(pt, "the execution mode changed without a MODE.Exec");
		return;
	}
	if (!reach(pt, walk, node))
		return;
	if (ip == node->place.ip && walk->move.mode == node->place.mode) {
		walk->move.op = BT_OP_NONE;
		return;
	}
	pass_until(pt, walk, node, ip);
	arrive(pt, walk, bt_node_successor(node, BT_FLOWED, ip));
}

static void pass_mark(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	if (node->place.kind >= BT_INTERRUPTED) {
		walk->move.op = BT_OP_NONE;
		return;
	}
	if (!need_block(pt, node))
		return;
	if (needs_packet(&node->block) || (node->block.marks & walk->move.ip))
		walk->move.op = BT_OP_NONE;
	if (!needs_packet(&node->block))
		hop(pt, walk, node);
}

static bool filtered_out(const struct bt_pt_config *config, u64 ip)
{
	for (unsigned int i = 0; i < config->nr_ranges; i++) {
		if (ip >= config->ranges[i].first && ip <= config->ranges[i].last)
			return false;
	}
	return config->nr_ranges;
}

/* The block's last instruction ends tracing. If it is known where it went, that is @to. */
static void leave(struct bt_pt *pt, struct bt_pt_walk *walk, const struct bt_node *node,
		  const u64 *to)
{
	struct bt_node outside = { .place.kind = BT_OFF };
	u8 class = node->block.class;

	if (to) {
		u8 kind = edge_kinds[class];

		if (class == BT_INSN_COND && *to != target(node)) {
			if (*to != block_end(node)) {
				fail(pt, "a TIP.PGD that its branch cannot reach");
				return;
			}
			kind = BT_NOT_TAKEN;
		}
		outside.place = bt_node_successor(node, kind, *to);
	} else if (class == BT_INSN_COND && filtered_out(&pt->config, target(node)) &&
		   !filtered_out(&pt->config, block_end(node))) {
		outside.place = bt_node_successor(node, BT_TAKEN, target(node));
		outside.place.kind = BT_TAKEN_OUT;
	}
	pass(pt, walk, node);
	bt_graph_report(&pt->graph, &outside, 0, walk->weight);
	if (walk->stack && class == BT_INSN_RETURN)
		pop(walk, false);
	switch_off(pt, walk);
}

static void disable(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	bool has_ip = walk->move.op == BT_OP_LEAVE;
	const struct bt_block *block = &node->block;
	u64 ip = walk->move.ip;

	if (node->place.kind == BT_INTERRUPTED) {
		struct bt_place entry = { .ip = node->place.from, .kind = BT_FLOWED,
					  .mode = node->place.mode, .flags = node->place.flags };

		/* SKD022: the FUP was spurious, and the VM entry did run. */
		if (entry.ip)
			walk->node = bt_graph_node(&pt->graph, &entry);
		else
			switch_off(pt, walk);
		return;
	}
	if (!need_block(pt, node))
		return;

	if (block->class == BT_INSN_TRAP) {
		fail(pt, "a trap without a FUP");
	} else if (needs_packet(block)) {
		leave(pt, walk, node, has_ip ? &ip : NULL);
	} else if (block->class == BT_INSN_OTHER) {
		if (!has_ip && (block->marks & BT_BLOCK_MOV_CR3))
			leave(pt, walk, node, NULL);
		else
			hop(pt, walk, node);
	} else {
		u64 to = target(node);

		/* SKL014: a direct branch out of the filter's ranges may give no IP. */
		if (has_ip ? ip == to : filtered_out(&pt->config, to))
			leave(pt, walk, node, &to);
		else
			hop(pt, walk, node);
	}
}

/* After BDM70 and APL12, a FUP that resumed the flow proves to mean that it is not traced. */
static bool may_be_off(const struct bt_pt_walk *walk, const struct bt_node *node)
{
	return !walk->node || node->place.kind == BT_OFF || node->place.kind == BT_RESUMED;
}

static void operate(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_node *node)
{
	bool off = !walk->node || node->place.kind == BT_OFF;
	u8 op = walk->move.op;

	if (op == BT_OP_BRANCH) {
		take_tip(pt, walk, node);
		return;
	}
	if (walk->nr_bits && op != BT_OP_PASS) {
		fail(pt, "a deferred TIP is missing");
		return;
	}
	switch (op) {
	case BT_OP_ENABLE:
		if (may_be_off(walk, node))
			start_at(pt, walk, BT_ENTRY);
		else
			fail(pt, "a TIP.PGE while tracing is on");
		break;
	case BT_OP_LEAVE:
	case BT_OP_DISABLE:
		disable(pt, walk, node);
		break;
	case BT_OP_INTERRUPT:
		interrupt(pt, walk, node);
		break;
	case BT_OP_ABORT:
		bt_pt_correct_last_edge(pt, walk, node);
		break;
	case BT_OP_REACH:
	case BT_OP_SYNC:
		if (!off)
			check_position(pt, walk, node);
		else if (op == BT_OP_SYNC)
			start_at(pt, walk, BT_RESUMED);
		else
			switch_off(pt, walk);
		break;
	case BT_OP_IDLE:
		if (may_be_off(walk, node))
			switch_off(pt, walk);
		else
			fail(pt, "tracing ended without a TIP.PGD");
		break;
	case BT_OP_PASS:
		pass_mark(pt, walk, node);
		break;
	case BT_OP_LONG_TNT:
		walk->move.op = BT_OP_NONE;
		load_bits(pt, walk, walk->move.ip);
		break;
	}
}

void bt_pt_walk_begin(struct bt_pt_walk *walk, const struct bt_pt_move *move)
{
	walk->move = *move;
	walk->waiting = walk->nr_bits;
	walk->unique = false;
	walk->nr_nodes = 0;
	walk->nr_hops = 0;
	walk->effect = (struct bt_effect){};
	walk->growth = 0;
}

bool bt_pt_walk(struct bt_pt *pt, struct bt_pt_walk *walk)
{
	struct bt_graph *graph = &pt->graph;

	for (;;) {
		bool has_bit = walk->nr_bits && !walk->waiting;

		if (!has_bit && walk->move.tnts) {
			u8 packet = walk->move.tnts;

			walk->move.tnts >>= BITS_PER_BYTE;
			if (packet)
				load_bits(pt, walk, packet >> 1);
			continue;
		}
		if (!has_bit && walk->move.op == BT_OP_NONE)
			return true;
		if (unlikely(graph->budget <= 0 || graph->full) && !walk->replay)
			return false;
		graph->budget--;
		walk->nr_nodes++;
		if (has_bit)
			use_bit(pt, walk, here(pt, walk));
		else
			operate(pt, walk, here(pt, walk));
	}
}
