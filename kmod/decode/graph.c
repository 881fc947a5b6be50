// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/types.h>

#include "../ild/insn.h"
#include "graph.h"

#define NODES_PER_RETURN	4
#define STAMPS_PER_NODE		2
#define NODE_SIZE		(sizeof(struct bt_node) + BT_INDEX_ITEM_SIZE + STAMPS_PER_NODE)
#define RETURN_SIZE		(sizeof(u64) + BT_INDEX_ITEM_SIZE)

#define THUNK_FLAGS		(BT_PLACE_IN_THUNK | BT_PLACE_BY_JUMP)

static_assert(sizeof(struct bt_node) == 64);

void bt_graph_init(struct bt_graph *graph, void **memory, size_t size)
{
	size_t nr_returns = size / (NODES_PER_RETURN * NODE_SIZE + RETURN_SIZE);
	size_t nr_nodes, nr_stamps;

	/* An emptied graph must take back a whole return stack. */
	nr_returns = min_t(size_t, nr_returns + BT_RETSTACK_SIZE, U16_MAX);
	size -= nr_returns * RETURN_SIZE + 8 * SMP_CACHE_BYTES;
	nr_nodes = min_t(size_t, size / NODE_SIZE, BIT(BT_NODE_BITS));
	nr_stamps = rounddown_pow_of_two(nr_nodes * STAMPS_PER_NODE);

	graph->nodes = bt_carve(memory, nr_nodes * sizeof(*graph->nodes));
	bt_index_init(&graph->node_index, memory, nr_nodes);
	graph->returns = bt_carve(memory, nr_returns * sizeof(*graph->returns));
	bt_index_init(&graph->return_index, memory, nr_returns);
	graph->code.stamps = bt_carve(memory, nr_stamps);
	graph->code.stamp_mask = nr_stamps - 1;
	bt_code_forget(&graph->code);
}

static u32 add(struct bt_graph *graph, struct bt_index *index, u32 hash)
{
	graph->budget -= BT_COST_NEW;
	if (bt_index_room(index) == 1)
		graph->full = true;
	return bt_index_add(index, hash);
}

static bool same_place(const struct bt_place *a, const struct bt_place *b)
{
	return a->ip == b->ip && a->from == b->from && a->site == b->site &&
	       a->kind == b->kind && a->mode == b->mode && a->flags == b->flags &&
	       a->space == b->space;
}

u32 bt_graph_node(struct bt_graph *graph, const struct bt_place *place)
{
	u32 hash = bt_hash(place->from + rol64(place->site + place->space, 32), place->ip), id = 0;
	struct bt_node *node;

	while ((id = bt_index_find(&graph->node_index, hash, id))) {
		if (same_place(&graph->nodes[id].place, place))
			return id;
	}
	id = add(graph, &graph->node_index, hash);
	node = &graph->nodes[id];
	node->place = *place;
	node->block = (struct bt_block){};
	node->next[0] = 0;
	node->next[1] = 0;
	return id;
}

u16 bt_graph_return(struct bt_graph *graph, u64 ip)
{
	u32 hash = hash_64(ip, 32), id = 0;

	while ((id = bt_index_find(&graph->return_index, hash, id))) {
		if (graph->returns[id] == ip)
			return id;
	}
	id = add(graph, &graph->return_index, hash);
	graph->returns[id] = ip;
	return id;
}

/* Nothing that the graph knows says whether @place is inside a thunk. */
static bool landed(const struct bt_place *place)
{
	return place->kind == BT_FAR_RETURN || place->kind == BT_ENTRY || place->kind == BT_RESUMED;
}

int bt_graph_read(struct bt_graph *graph, struct bt_node *node)
{
	const struct bt_place *place = &node->place;

	graph->budget -= BT_COST_READ;
	graph->code.space = bt_is_user(place->ip) ? place->space : 0;
	return bt_block_read(&node->block, &graph->code, place->ip, place->mode, landed(place));
}

static bool enters_thunk(const struct bt_node *node)
{
	return (node->block.marks & BT_BLOCK_THUNK) &&
	       (node->place.flags & (BT_PLACE_DIRECT | BT_PLACE_IN_THUNK)) == BT_PLACE_DIRECT;
}

static bool in_thunk(const struct bt_node *node)
{
	return (node->place.flags & BT_PLACE_IN_THUNK) || enters_thunk(node) ||
	       ((node->block.marks & BT_BLOCK_THUNK_REST) && landed(&node->place));
}

struct bt_place bt_node_successor(const struct bt_node *node, u8 kind, u64 ip)
{
	const struct bt_place *here = &node->place;
	struct bt_place next = { .ip = ip, .kind = kind, .mode = here->mode };
	u8 class = node->block.class;
	bool direct = class == BT_INSN_COND || class == BT_INSN_JUMP || class == BT_INSN_CALL;

	next.flags = here->flags & BT_PLACE_SCOPE;
	next.space = bt_is_user(here->ip) ? here->space : 0;
	if (kind <= BT_LAST_EDGE) {
		next.from = here->ip + node->block.last;
		if (direct && kind != BT_NOT_TAKEN)
			next.flags |= BT_PLACE_DIRECT;
	}
	if (likely(!in_thunk(node)) || kind == BT_FAR || kind == BT_FAR_RETURN)
		return next;

	if (enters_thunk(node)) {
		next.site = here->from;
		next.flags |= here->kind == BT_CALL ? 0 : BT_PLACE_BY_JUMP;
	} else {
		next.site = here->site;
		next.flags |= here->flags & BT_PLACE_BY_JUMP;
	}
	next.flags |= direct || kind > BT_LAST_EDGE ? BT_PLACE_IN_THUNK : BT_PLACE_LEFT_THUNK;
	return next;
}

static void report(struct bt_graph *graph, const struct bt_place *place, u8 kind, u64 from, u64 to,
		   u64 count)
{
	struct bt_record record = { from, to, count, place->space, kind };
	bool is_edge = (kind & BT_KIND_MASK) <= BT_LAST_EDGE;

	if ((place->flags & BT_PLACE_MUTED) ||
	    (place->flags & (BT_PLACE_IRQ | BT_PLACE_UNKNOWN)) == BT_PLACE_UNKNOWN)
		return;
	if (place->flags & (is_edge ? BT_PLACE_IRQ | BT_PLACE_LEFT_IRQ : BT_PLACE_IRQ))
		record.kind |= BT_IN_IRQ;
	graph->budget -= BT_COST_COUNT;
	graph->count(graph->code.ctx, &record);
}

static void report_edge(struct bt_graph *graph, const struct bt_node *node, u64 weight)
{
	const struct bt_place *place = &node->place;
	u8 kind = place->kind;

	if (enters_thunk(node))
		kind |= BT_INTO_THUNK;
	else if ((place->flags & (BT_PLACE_IN_THUNK | BT_PLACE_LEFT_THUNK)) && !landed(place))
		kind |= BT_IN_THUNK;
	report(graph, place, kind, place->from, place->ip, weight);

	if (place->flags & BT_PLACE_LEFT_THUNK)
		report(graph, place,
		       place->flags & BT_PLACE_BY_JUMP ? BT_THUNK_JUMP : BT_THUNK_CALL, place->site,
		       place->ip, weight);
}

void bt_graph_report(struct bt_graph *graph, const struct bt_node *node, unsigned int size,
		     u64 weight)
{
	const struct bt_block *block = &node->block;
	u8 kind;

	if (node->place.kind <= BT_ENTRY)
		report_edge(graph, node, weight);
	if (!size)
		return;
	kind = size < block->size || block->class == BT_INSN_OTHER ? BT_RUN_OPEN : BT_RUN;
	report(graph, &node->place, in_thunk(node) ? kind | BT_IN_THUNK : kind, node->place.ip,
	       block->ends & GENMASK_ULL(size - 1, 0), weight);
}

bool bt_graph_flush(struct bt_graph *graph)
{
	while (graph->counted) {
		struct bt_node *node = &graph->nodes[graph->counted];

		if (graph->budget <= 0)
			return false;
		bt_graph_report(graph, node, node->block.size, node->count);
		node->count = 0;
		graph->counted = node->next_counted;
	}
	return true;
}

bool bt_graph_empty(struct bt_graph *graph)
{
	while (graph->node_index.nr || graph->return_index.nr) {
		if (graph->budget <= 0)
			return false;
		graph->budget--;
		bt_index_pop(graph->node_index.nr ? &graph->node_index : &graph->return_index);
	}
	bt_code_forget(&graph->code);
	graph->full = false;
	return true;
}

void bt_graph_save(const struct bt_graph *graph, struct bt_saved_flow *saved, u32 node,
		   struct bt_retstack *stack)
{
	const u16 *entries = bt_retstack_entries(stack);

	saved->place = graph->nodes[node].place;
	for (unsigned int i = 0; i < stack->depth; i++)
		saved->returns[i] = graph->returns[entries[i]];
}

void bt_graph_restore(struct bt_graph *graph, const struct bt_saved_flow *saved, u32 *node,
		      struct bt_retstack *stack)
{
	u16 *entries = bt_retstack_entries(stack);

	if (*node)
		*node = bt_graph_node(graph, &saved->place);
	for (unsigned int i = 0; i < stack->depth; i++)
		entries[i] = bt_graph_return(graph, saved->returns[i]);
}
