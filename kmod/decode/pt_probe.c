// SPDX-License-Identifier: GPL-2.0
/* The walker's rules that look ahead in the code without moving the flow. */
#include <linux/types.h>

#include "pt_walk.h"

/* How many blocks may lie between a branch and the abort that follows it at once. */
#define MAX_ABORT_HOPS	32
/* The most in a loop without packets that an interrupt reveals. */
#define MAX_LOOP_HOPS	64

bool bt_pt_loops_silently(struct bt_pt *pt, const struct bt_node *node, u64 ip)
{
	struct bt_node probe = *node;

	for (unsigned int i = 0; i < MAX_LOOP_HOPS; i++) {
		if (!probe.block.size || needs_packet(&probe.block) ||
		    (probe.block.marks & BT_BLOCK_PTWRITE))
			return false;
		if (i && bt_block_has(&probe.block, ip - probe.place.ip))
			return true;
		probe.place.ip = target(&probe);
		probe.place.kind = BT_FLOWED;
		if (bt_graph_read(&pt->graph, &probe))
			return false;
	}
	return false;
}

/* Whether the flow gets from @place to @ip without a packet. */
static bool leads_to(struct bt_pt *pt, const struct bt_place *place, u64 ip)
{
	struct bt_node probe = { .place = *place };

	for (unsigned int i = 0; i < MAX_ABORT_HOPS; i++) {
		if (probe.place.ip == ip)
			return true;
		if (bt_graph_read(&pt->graph, &probe))
			return false;
		if (bt_block_has(&probe.block, ip - probe.place.ip))
			return true;
		if (needs_packet(&probe.block))
			return false;
		probe.place.ip = target(&probe);
	}
	return true;
}

void bt_pt_correct_last_edge(struct bt_pt *pt, struct bt_pt_walk *walk, const struct bt_node *node)
{
	struct bt_place place = node->place;
	struct bt_node branch = {
		.place = { .ip = place.from, .mode = place.mode, .space = place.space },
	};

	walk->unique = true;
	walk->move.op = BT_OP_INTERRUPT;
	if (place.kind > BT_LAST_EDGE || leads_to(pt, &place, walk->move.ip) ||
	    bt_graph_read(&pt->graph, &branch) || !needs_packet(&branch.block))
		return;
	place.ip = walk->move.ip;
	if (branch.block.class == BT_INSN_COND) {
		if (place.ip != (place.kind == BT_TAKEN ? block_end(&branch) : target(&branch)))
			return;
		place.kind = place.kind == BT_TAKEN ? BT_NOT_TAKEN : BT_TAKEN;
		place.flags ^= BT_PLACE_DIRECT;
	}
	walk->node = bt_graph_node(&pt->graph, &place);
}
