// SPDX-License-Identifier: GPL-2.0
/* How the caches share the decoder's memory, and how they are emptied. */
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#include "pt_decoder.h"

#define MIN_CACHE_SIZE		2048
#define WIPE_BYTES		4096
#define WIPE_BYTES_PER_UNIT	128

/*
 * Learning a node costs as much as a few hundred bytes of cached trace. A graph that fills
 * sooner than that pays for is better off with most of the other caches' memory.
 */
#define MIN_BYTES_PER_NODE	256
/* A graph that has lasted this many times as long may no longer need it. */
#define RETRY_FACTOR		4

static void share_out(struct bt_pt *pt)
{
	size_t size = pt->memory_size, for_phrases = size / 6;
	/* About as many steps as nodes. */
	size_t for_steps = (size - for_phrases) / 8 * (pt->walk.stack ? 4 : 3);
	void *memory = pt->memory;

	if (pt->config.tap) {
		for_phrases = 0;
		for_steps = 0;
	} else if (pt->favours_graph) {
		for_phrases /= 8;
		for_steps /= 3;
	}
	bt_phrases_init(&pt->phrases, &memory, max_t(size_t, for_phrases, MIN_CACHE_SIZE));
	bt_steps_init(&pt->steps, &memory, max_t(size_t, for_steps, MIN_CACHE_SIZE),
		      pt->walk.stack);
	bt_graph_init(&pt->graph, &memory, pt->memory + size - memory);
}

void bt_pt_take_memory(struct bt_pt *pt, void *memory, size_t size)
{
	pt->memory = memory;
	pt->memory_size = size;
	share_out(pt);
}

static bool graph_has_paid(const struct bt_pt *pt, unsigned int times)
{
	return pt->offset - pt->emptied_at >
	       (u64)pt->graph.node_index.nr * MIN_BYTES_PER_NODE * times;
}

/* The caches hold no count, and the flow is saved. */
static void share_anew(struct bt_pt *pt)
{
	bool favours_graph = (pt->graph.full || pt->favours_graph) && !graph_has_paid(pt, 1);

	pt->emptied_at = pt->offset;
	if (favours_graph == pt->favours_graph || pt->config.tap)
		return;
	pt->favours_graph = favours_graph;
	pt->unwiped = pt->memory_size;
	share_out(pt);
}

/* Returns false if the budget ran out first. */
static bool wipe(struct bt_pt *pt)
{
	while (pt->unwiped) {
		size_t size = min_t(size_t, pt->unwiped, WIPE_BYTES);

		if (pt->graph.budget <= 0)
			return false;
		pt->graph.budget -= WIPE_BYTES / WIPE_BYTES_PER_UNIT;
		pt->unwiped -= size;
		memset(pt->memory + pt->unwiped, 0, size);
	}
	return true;
}

void bt_pt_keep_up(struct bt_pt *pt)
{
	if (!bt_pt_replay(pt) || !bt_phrases_empty(&pt->phrases, &pt->graph.budget) ||
	    !bt_steps_empty(&pt->steps, &pt->graph.budget))
		return;
	if (pt->upkeep == BT_UPKEEP_STEPS && pt->favours_graph && graph_has_paid(pt, RETRY_FACTOR))
		pt->upkeep = BT_UPKEEP_ALL;
	if (pt->upkeep == BT_UPKEEP_ALL) {
		if (!bt_graph_flush(&pt->graph))
			return;
		bt_graph_save(&pt->graph, &pt->saved, pt->walk.node, &pt->stack);
		pt->walk.unique = true;
		pt->upkeep = BT_UPKEEP_GRAPH;
		share_anew(pt);
	}
	if (pt->upkeep == BT_UPKEEP_GRAPH) {
		if (!wipe(pt) || !bt_graph_empty(&pt->graph))
			return;
		bt_graph_restore(&pt->graph, &pt->saved, &pt->walk.node, &pt->stack);
	}
	pt->upkeep = BT_UPKEEP_NONE;
}
