// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "pt_state.h"

u64 bt_pt_save_state(const struct bt_pt *pt, struct bt_pt_state *state)
{
	u64 stop = BIT_ULL(pt->walk.nr_bits);
	struct bt_retstack stack = pt->stack;

	memset(state, 0, sizeof(*state));
	bt_graph_save(&pt->graph, &state->flow, pt->walk.node, &stack);
	memcpy(state->parked, pt->parked, pt->nr_parked * sizeof(*pt->parked));
	memcpy(state->carry, pt->carry, pt->nr_carried);
	state->last_ip = pt->parser.last_ip;
	state->waiting = stop | (pt->walk.bits & (stop - 1));
	state->events = pt->events.all;
	state->depth = pt->stack.depth;
	state->nr_parked = pt->nr_parked;
	state->psb_matched = pt->psb_matched;
	state->has_flow = pt->walk.node;
	state->item_size = pt->parser.item_size;
	state->nr_carried = pt->nr_carried;
	return pt->offset;
}
