// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#include "../ild/x86.h"
#include "pt_decoder.h"

#define COST_PACKET		2
#define COST_DRAFT		4
#define STEP_BYTES_PER_UNIT	4
#define PHRASE_BYTES_PER_UNIT	16
#define SCAN_BYTES_PER_UNIT	8
/* A step takes a byte or more, so replaying this often keeps its count from wrapping. */
#define MAX_UNREPLAYED		BIT(30)

/* A draft loses what so many hits gain. At such a debt, phrases rest for so many bytes. */
#define HITS_PER_DRAFT		3
#define MAX_CREDIT		8192
#define PHRASE_PAUSE		SZ_4M

struct bt_pt *bt_pt_init(void *memory, size_t size, const struct bt_pt_config *config)
{
	void *end = memory + size;
	struct bt_pt *pt;

	if (size < BT_PT_MIN_MEMORY)
		return NULL;
	pt = bt_carve(&memory, sizeof(*pt));
	pt->config = *config;
	pt->config.nr_ranges = min_t(unsigned int, config->nr_ranges, BT_PT_MAX_RANGES);
	pt->config.no_step_cache |= !!config->tap;
	pt->parser.errata = config->errata;
	pt->events.mode = BT_X86_64;
	pt->events.mode_bits = BT_PT_MODE_CS_L;
	pt->walk.weight = 1;
	pt->walk.stack = config->no_ret_compression ? NULL : &pt->stack;

	bt_pt_take_memory(pt, memory, end - memory);
	pt->graph.count = config->count;
	pt->graph.code.read = config->read_code;
	pt->graph.code.read_user = config->read_user_code;
	pt->graph.code.ctx = config->ctx;
	pt->graph.code.split_at_cr3 = config->cr3_filter;
	return pt;
}

static void forget_code(struct bt_pt *pt)
{
	if (pt->upkeep != BT_UPKEEP_GRAPH)
		pt->upkeep = BT_UPKEEP_ALL;
}

static void note_skipped(struct bt_pt *pt, const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		pt->stats.skipped_bytes += !!bytes[i];
}

/* As many of @size bytes as the budget pays for. */
static size_t affordable(const struct bt_pt *pt, size_t size, unsigned int per_unit)
{
	return min(size, min_t(size_t, pt->graph.budget, size) * per_unit);
}

/* These return how many of @bytes they took. */

static size_t scan(struct bt_pt *pt, const u8 *bytes, size_t size)
{
	size_t before = pt->psb_matched, taken;

	size = affordable(pt, size, SCAN_BYTES_PER_UNIT);
	taken = bt_pt_scan_psb(&pt->psb_matched, bytes, size);
	pt->graph.budget -= 1 + taken / SCAN_BYTES_PER_UNIT;
	pt->offset += taken;
	/* The bytes that may yet be part of a PSB are not skipped. */
	note_skipped(pt, bytes, taken);
	pt->stats.skipped_bytes += before - pt->psb_matched;
	if (taken < size) {
		pt->parser = (struct bt_pt_parser){ .errata = pt->config.errata };
		bt_pt_enter_psb(pt);
	}
	return taken;
}

/* Takes nothing if the packet is cut off. */
static size_t take_packet(struct bt_pt *pt, const u8 *bytes, size_t size)
{
	struct bt_pt_packet packet;
	int err = bt_pt_parse(&pt->parser, &packet, bytes, size);
	size_t taken;

	if (err == -ENODATA)
		return 0;
	if (err) {
		if (pt->events.phase != BT_PHASE_LOST)
			bt_pt_lose(pt, BT_LOSS_BAD_TRACE, "bytes that are no packet");
		pt->events.phase = BT_PHASE_SCAN;
		bt_pt_scope_lose_notes(pt);
		return scan(pt, bytes, 1);
	}
	/* PADs come in runs. */
	taken = packet.size;
	if (size >= taken + sizeof(u64))
		taken += __ffs64(get_unaligned_le64(bytes + taken) | BIT_ULL(63)) / BITS_PER_BYTE;
	pt->offset += taken;
	if (pt->events.phase == BT_PHASE_LOST && packet.type != BT_PT_PSB)
		note_skipped(pt, bytes, packet.size);
	bt_pt_event(pt, &packet);
	pt->graph.budget -= COST_PACKET;
	return taken;
}

/* Looks at BT_PT_LOOKAHEAD bytes after @size. */
static size_t take_steps(struct bt_pt *pt, const u8 *bytes, size_t size)
{
	size = bt_pt_plain_flow(pt) ? bt_pt_run(pt, bytes, size) : 0;
	pt->graph.budget -= DIV_ROUND_UP(size, STEP_BYTES_PER_UNIT);
	return size;
}

/* Takes the whole packets of a window, and makes them a phrase if it can. */
static size_t draft_phrase(struct bt_pt *pt, const u8 *window, struct bt_phrase_state from)
{
	struct bt_draft *draft = &pt->draft;
	size_t size = 0, taken;

	draft->nr_steps = 0;
	draft->spoiled = false;
	do {
		size += take_steps(pt, window + size, BT_PHRASE_BYTES - size);
		/* Any other packet is the start of a step that does not fit. */
		if (draft->spoiled || (bt_pt_plain_flow(pt) && window[size] != BT_PT_ESCAPE &&
				       window[size] != BT_PT_OP_MODE))
			break;
		taken = take_packet(pt, window + size, BT_PHRASE_BYTES - size);
		size += taken;
	} while (taken && !draft->spoiled);

	if (size && !draft->spoiled) {
		bt_phrases_add(&pt->phrases, &pt->steps, draft, window, size, from,
			       bt_pt_get_state(pt));
		pt->phrase_credit -= HITS_PER_DRAFT;
		pt->graph.budget -= COST_DRAFT;
	}
	return size;
}

/* Looks at a window and BT_PT_LOOKAHEAD bytes after @size. */
static size_t take_phrases(struct bt_pt *pt, const u8 *bytes, size_t size)
{
	struct bt_phrase_state state;
	size_t taken;

	if (pt->offset < pt->phrases_from || pt->steps.stack_used)
		return 0;
	state = bt_pt_get_state(pt);
	if (!state.flow)
		return 0;
	taken = bt_phrases_run(&pt->phrases, &state, pt->steps.stack, bytes, size);
	bt_pt_set_state(pt, state);
	pt->offset += taken;
	pt->stats.phrase_bytes += taken;
	pt->graph.budget -= DIV_ROUND_UP(taken, PHRASE_BYTES_PER_UNIT);
	pt->phrase_credit = min_t(long, pt->phrase_credit + taken / BT_PHRASE_BYTES, MAX_CREDIT);
	if (taken < size)
		taken += draft_phrase(pt, bytes + taken, state);
	if (pt->phrase_credit < -MAX_CREDIT) {
		pt->phrase_credit = 0;
		pt->phrases_from = pt->offset + PHRASE_PAUSE;
	}
	return taken;
}

static size_t take_input(struct bt_pt *pt, const u8 *bytes, size_t size)
{
	const size_t margin = BT_PHRASE_BYTES + BT_PT_LOOKAHEAD;
	size_t taken = 0;

	if (pt->events.phase == BT_PHASE_SCAN)
		return scan(pt, bytes, size);
	if (size > margin)
		taken = take_phrases(pt, bytes,
				     affordable(pt, size - margin, PHRASE_BYTES_PER_UNIT));
	if (!taken && size > BT_PT_LOOKAHEAD)
		taken = take_steps(pt, bytes,
				   affordable(pt, size - BT_PT_LOOKAHEAD, STEP_BYTES_PER_UNIT));
	if (!taken)
		taken = take_packet(pt, bytes, size);
	if (!taken) {
		pt->carry[pt->nr_carried++] = *bytes;
		taken = 1;
	}
	return taken;
}

/* Works on the carried bytes. Returns false if they need one more. */
static bool take_carry(struct bt_pt *pt)
{
	size_t taken;

	if (pt->events.phase == BT_PHASE_SCAN) {
		taken = scan(pt, pt->carry, pt->nr_carried);
	} else {
		taken = take_packet(pt, pt->carry, pt->nr_carried);
		if (!taken)
			return false;
	}
	pt->nr_carried -= taken;
	for (size_t i = 0; i < pt->nr_carried; i++)
		pt->carry[i] = pt->carry[i + taken];
	return true;
}

/* The byte that ended the search for a PSB may be the second of the next packet. */
static void carry_escape(struct bt_pt *pt)
{
	if (pt->psb_matched & 1) {
		for (size_t i = pt->nr_carried++; i; i--)
			pt->carry[i] = pt->carry[i - 1];
		pt->carry[0] = BT_PT_ESCAPE;
		pt->offset--;
	}
	pt->psb_matched = 0;
}

size_t bt_pt_decode(struct bt_pt *pt, const u8 *trace, size_t size, long *budget)
{
	size_t at = pt->byte_owed;
	bool starved = false;

	if (!size)
		return 0;
	pt->graph.budget = *budget;
	while (pt->graph.budget > 0 && !starved) {
		if (pt->upkeep) {
			bt_pt_keep_up(pt);
		} else if (pt->graph.full) {
			forget_code(pt);
			pt->stats.evictions++;
		} else if (pt->walking) {
			bt_pt_move_on(pt);
		} else if (pt->offset > pt->replayed_at + MAX_UNREPLAYED) {
			bt_pt_replay(pt);
		} else if (pt->psb_matched && pt->events.phase != BT_PHASE_SCAN) {
			carry_escape(pt);
		} else if (pt->nr_carried && take_carry(pt)) {
			continue;
		} else if (at == size) {
			starved = true;
		} else if (pt->nr_carried) {
			pt->carry[pt->nr_carried++] = trace[at++];
		} else {
			at += take_input(pt, trace + at, min_t(size_t, size - at, MAX_UNREPLAYED));
		}
	}
	*budget = pt->graph.budget;

	/* While work on the bytes taken remains, the caller must not think them all done. */
	pt->byte_owed = at && !starved && (pt->walking || pt->nr_carried);
	at -= pt->byte_owed;
	pt->stats.bytes += at;
	return at;
}

bool bt_pt_flush(struct bt_pt *pt, long *budget)
{
	bool done;

	pt->graph.budget = *budget;
	done = bt_pt_replay(pt) && bt_graph_flush(&pt->graph);
	*budget = pt->graph.budget;
	return done;
}

void bt_pt_code_changed(struct bt_pt *pt, u64 first, u64 last)
{
	if (bt_code_was_read(&pt->graph.code, first, last))
		forget_code(pt);
}

void bt_pt_end(struct bt_pt *pt)
{
	struct bt_node last = { .place = pt->saved.place };

	if (pt->upkeep != BT_UPKEEP_GRAPH)
		last = pt->graph.nodes[pt->walk.node];
	if (pt->walk.node) {
		/* The block tells whether the edge leads into a thunk. */
		if (!last.block.size && (last.place.flags & BT_PLACE_DIRECT))
			bt_graph_read(&pt->graph, &last);
		bt_graph_report(&pt->graph, &last, 0, 1);
	}
	bt_pt_drop_flow(pt);
	pt->walking = false;
	pt->events.phase = BT_PHASE_SCAN;
	pt->psb_matched = 0;
	pt->nr_carried = 0;
	pt->byte_owed = false;
}

void bt_pt_set_switch_ip(struct bt_pt *pt, u64 ip)
{
	if (ip != pt->graph.code.switch_ip)
		forget_code(pt);
	pt->graph.code.switch_ip = ip;
}

struct bt_pt_stats *bt_pt_stats(struct bt_pt *pt)
{
	return &pt->stats;
}
