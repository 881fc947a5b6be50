/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control-flow graph that a trace has shown so far, with counts.
 *
 * A node is a block together with the edge that led to it, so one counter serves
 * for both, and a flow's whole position is one number. A node is counted when the
 * flow leaves it.
 */
#ifndef BRTALLY_DECODE_GRAPH_H
#define BRTALLY_DECODE_GRAPH_H

#include <linux/bits.h>
#include <linux/types.h>

#include "block.h"
#include "index.h"
#include "record.h"
#include "retstack.h"

/* The work of some operations, in the units of a budget. */
#define BT_COST_COUNT		10
#define BT_COST_READ		40
#define BT_COST_NEW		8

#define BT_NODE_BITS		21

/* The kinds of places that give no record, beside the edges and BT_ENTRY. */
enum {
	BT_FLOWED = BT_KIND_MASK + 1,	/* on from the instruction before */
	BT_RESUMED,			/* the trace before is missing */
	BT_INTERRUPTED,			/* about to be sent elsewhere; no block */
	BT_OFF,				/* not traced; no block */
};

#define BT_PLACE_DIRECT		BIT(0)	/* the edge is a taken direct branch */
#define BT_PLACE_IN_THUNK	BIT(1)	/* the block is in a thunk that @site entered */
#define BT_PLACE_LEFT_THUNK	BIT(2)	/* the edge left one */
#define BT_PLACE_BY_JUMP	BIT(3)	/* @site is no call */
#define BT_PLACE_IRQ		BIT(4)	/* the block serves an interrupt */
#define BT_PLACE_LEFT_IRQ	BIT(5)	/* the edge is a far return from such a block */
#define BT_PLACE_UNKNOWN	BIT(6)	/* without that: it may or not, so it gives no record */
#define BT_PLACE_MUTED		BIT(7)	/* it gives no record */

/* The flags that a place hands on to the next. */
#define BT_PLACE_SCOPE		(BT_PLACE_IRQ | BT_PLACE_UNKNOWN | BT_PLACE_MUTED)

/* Where the flow is, and how it got there. */
struct bt_place {
	u64 ip;
	u64 from;
	u64 site;		/* 0 if unknown */
	u8 kind : 5;		/* enum bt_kind, or one of the above */
	u8 mode : 3;
	u8 flags;		/* BT_PLACE_* */
	u16 space;		/* of user code at @ip or @from; else 0 */
} __packed __aligned(4);

struct bt_node {
	struct bt_place place;
	struct bt_block block;
	u32 next_counted;
	/*
	 * Shortcuts, or 0. [1] is the node that the branch last led to, and [0] the
	 * one after the block. For a call, [0] is the return address's number.
	 */
	u32 next[2];
	u64 count;
};

struct bt_graph {
	struct bt_node *nodes;
	struct bt_index node_index;
	u64 *returns;			/* return addresses, so that 16 bits can name one */
	struct bt_index return_index;
	u32 counted;			/* a list of the nodes whose count is not 0 */
	bool full;			/* else there is room for one node and one address */
	long budget;
	struct bt_code code;
	void (*count)(void *ctx, const struct bt_record *record);
};

/* Takes at most @size bytes from *@memory. The caller sets the callbacks. */
void bt_graph_init(struct bt_graph *graph, void **memory, size_t size);

/* These return a number for their argument, which is never 0. A new one needs room. */
u32 bt_graph_node(struct bt_graph *graph, const struct bt_place *place);
u16 bt_graph_return(struct bt_graph *graph, u64 ip);

/* bt_block_read() for @node. */
int bt_graph_read(struct bt_graph *graph, struct bt_node *node);

/*
 * The place that @node's last instruction leads to, by an edge of @kind or by
 * BT_FLOWED. With BT_INTERRUPTED or BT_FLOWED, @ip may also lie within the block.
 */
struct bt_place bt_node_successor(const struct bt_node *node, u8 kind, u64 ip);

/* The edge to @node was taken, and its whole block ran, @weight times. */
static inline void bt_graph_pass(struct bt_graph *graph, u32 id, u64 weight)
{
	struct bt_node *node = &graph->nodes[id];

	if (unlikely(!node->count)) {
		node->next_counted = graph->counted;
		graph->counted = id;
	}
	node->count += weight;
}

/* Reports at once the edge to @node, and that the first @size bytes of its block ran. */
void bt_graph_report(struct bt_graph *graph, const struct bt_node *node, unsigned int size,
		     u64 weight);

/* Each returns false if the budget ran out first. Only a flushed graph can be emptied. */
bool bt_graph_flush(struct bt_graph *graph);
bool bt_graph_empty(struct bt_graph *graph);

/* A flow names its node and its return addresses by numbers that emptying the graph voids. */
struct bt_saved_flow {
	struct bt_place place;
	u64 returns[BT_RETSTACK_SIZE];
};

/* A @node of 0 stays 0. */
void bt_graph_save(const struct bt_graph *graph, struct bt_saved_flow *saved, u32 node,
		   struct bt_retstack *stack);
void bt_graph_restore(struct bt_graph *graph, const struct bt_saved_flow *saved, u32 *node,
		      struct bt_retstack *stack);

#endif
