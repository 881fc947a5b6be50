// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/types.h>

#include "decoder.h"

#define COST_PACKET		3
#define COST_MOVE		1
#define SCAN_BYTES_PER_UNIT	4
/* A byte makes at most 24 steps, so replaying this often keeps their counts from wrapping. */
#define MAX_UNREPLAYED		BIT(26)

struct bt_etm *bt_etm_init(void *memory, size_t size, const struct bt_etm_config *config)
{
	struct bt_etm *etm;

	if (size < BT_ETM_MIN_MEMORY)
		return NULL;
	etm = bt_carve(&memory, sizeof(*etm));
	size -= ALIGN(sizeof(*etm), SMP_CACHE_BYTES);
	etm->no_step_cache = config->no_step_cache;
	etm->walk.weight = 1;
	etm->walk.stack = config->unit.features & BT_ETM_RETURN_STACK ? &etm->stack : NULL;
	bt_etm_reader_init(&etm->reader, &config->unit);

	bt_steps_init(&etm->steps, &memory, size / 8 * 3, etm->walk.stack);
	bt_graph_init(&etm->graph, &memory, size / 8 * 5);
	etm->graph.count = config->count;
	etm->graph.code.read = config->read_code;
	etm->graph.code.ctx = config->ctx;
	etm->graph.nodes[0].place = (struct bt_place){
		.ip = BT_ETM_NOWHERE,
		.kind = BT_ENTRY,
		.mode = BT_ETM_NO_MODE,
	};
	return etm;
}

void bt_etm_note_loss(struct bt_etm *etm, enum bt_loss loss, const char *why, u64 ip)
{
	etm->stats.loss[loss]++;
	if (!why)
		return;
	etm->stats.error = why;
	etm->stats.error_offset = etm->reader.offset;
	etm->stats.error_ip = ip;
}

/* Empties the caches as far as @etm->upkeep asks, or until the budget runs out. */
static void keep_up(struct bt_etm *etm)
{
	struct bt_graph *graph = &etm->graph;

	if (!bt_etm_replay(etm) || !bt_steps_empty(&etm->steps, &graph->budget))
		return;
	if (etm->upkeep == BT_ETM_UPKEEP_ALL) {
		if (!bt_graph_flush(graph))
			return;
		bt_graph_save(graph, &etm->saved, etm->walk.node, &etm->stack);
		etm->walk.unique = true;
		etm->upkeep = BT_ETM_UPKEEP_GRAPH;
	}
	if (etm->upkeep == BT_ETM_UPKEEP_GRAPH) {
		if (!bt_graph_empty(graph))
			return;
		bt_graph_restore(graph, &etm->saved, &etm->walk.node, &etm->stack);
	}
	etm->upkeep = BT_ETM_UPKEEP_NONE;
}

/* Does the work that the bytes so far have left. Returns true if budget is left too. */
static bool catch_up(struct bt_etm *etm)
{
	struct bt_etm_move move;

	while (etm->graph.budget > 0) {
		if (etm->upkeep) {
			keep_up(etm);
		} else if (etm->graph.full) {
			etm->upkeep = BT_ETM_UPKEEP_ALL;
			etm->stats.evictions++;
		} else if (etm->walking) {
			bt_etm_move_on(etm);
		} else if (bt_etm_next_move(&etm->elements, &move)) {
			bt_etm_move(etm, &move);
			etm->graph.budget -= COST_MOVE;
		} else if (etm->reader.offset > etm->replayed_at + MAX_UNREPLAYED) {
			bt_etm_replay(etm);
		} else {
			return true;
		}
	}
	return false;
}

static size_t take_packet(struct bt_etm *etm, const u8 *bytes, size_t size)
{
	size_t allowed = min_t(size_t, etm->graph.budget, size) * SCAN_BYTES_PER_UNIT;
	struct bt_etm_packet packet;

	size = bt_etm_read(&etm->reader, &packet, bytes, min(size, allowed));
	etm->graph.budget -= COST_PACKET + size / SCAN_BYTES_PER_UNIT;
	if (packet.type)
		bt_etm_take(etm, &packet);
	return size;
}

size_t bt_etm_decode(struct bt_etm *etm, const u8 *trace, size_t size, long *budget)
{
	size_t at = 0;

	etm->graph.budget = *budget;
	while (at < size && catch_up(etm)) {
		size_t part = min_t(size_t, size - at, MAX_UNREPLAYED);
		size_t taken = bt_etm_plain_flow(etm) ? bt_etm_run(etm, trace + at, part) : 0;

		at += taken ?: take_packet(etm, trace + at, part);
	}
	*budget = etm->graph.budget;
	return at;
}

bool bt_etm_flush(struct bt_etm *etm, long *budget)
{
	bool done;

	etm->graph.budget = *budget;
	done = catch_up(etm) && bt_etm_replay(etm) && bt_graph_flush(&etm->graph);
	*budget = etm->graph.budget;
	return done;
}

bool bt_etm_end(struct bt_etm *etm, long *budget)
{
	struct bt_etm_packet rest;
	bool done;

	etm->graph.budget = *budget;
	done = catch_up(etm);
	*budget = etm->graph.budget;
	if (!done)
		return false;
	bt_etm_reader_end(&etm->reader, &rest);
	if (rest.type)
		bt_etm_take(etm, &rest);
	bt_etm_restart(etm, BT_ETM_WANT_ASYNC);
	return true;
}

const struct bt_etm_stats *bt_etm_stats(const struct bt_etm *etm)
{
	return &etm->stats;
}
