// SPDX-License-Identifier: GPL-2.0
/*
 * Packets to elements, and the resolution of speculation.
 *
 * P0 elements stand for instructions that may not really have run. Each is committed, by a
 * packet or when too many wait, or cancelled together with all that came after it. Other
 * elements are certain once every P0 element before them is.
 */
#include <linux/bitops.h>
#include <linux/minmax.h>
#include <linux/types.h>

#include "decoder.h"

#define EXCEPTION_RESET		0
#define M_EXCEPTION_RESET	1
/* An M-profile exception has this address if it follows another with nothing between. */
#define M_TAIL_CHAIN		0xfffffffe

#define ELEMENTS_PER_UNIT	4
/* The most that one packet adds. */
#define MAX_NEW_ELEMENTS	3

static struct bt_etm_element *at(struct bt_etm_elements *elements, u32 position)
{
	return &elements->ring[position % BT_ETM_MAX_ELEMENTS];
}

static bool has(const struct bt_etm *etm, u16 feature)
{
	return etm->reader.parser.unit.features & feature;
}

/* How many P0 elements this is. */
static u32 weight_of(const struct bt_etm_element *element)
{
	if (!element->is_p0)
		return 0;
	if (element->op == BT_ETM_OP_ATOMS)
		return __fls(element->ip);
	return element->op == BT_ETM_OP_NONE ? element->nr_blank : 1;
}

static u64 first_atoms(u64 atoms, unsigned int nr)
{
	return (atoms & (BIT_ULL(nr) - 1)) | BIT_ULL(nr);
}

static void drop_all(struct bt_etm_elements *elements)
{
	elements->oldest = elements->end;
	elements->nr_open = 0;
	elements->depth = 0;
	elements->due = 0;
}

void bt_etm_restart(struct bt_etm *etm, enum bt_etm_phase phase)
{
	drop_all(&etm->elements);
	etm->elements.phase = phase;
	etm->walk.node = 0;
	etm->stack.depth = 0;
}

static void commit(struct bt_etm_elements *elements, u64 nr)
{
	elements->depth -= nr;
	elements->due += nr;
}

static void add(struct bt_etm *etm, struct bt_etm_element element)
{
	struct bt_etm_elements *elements = &etm->elements;
	u32 max_depth = etm->reader.parser.unit.max_depth;

	*at(elements, elements->end++) = element;
	elements->nr_open += element.open;
	elements->depth += weight_of(&element);
	if (elements->depth > max_depth)
		commit(elements, elements->depth - max_depth);
}

static void add_plain(struct bt_etm *etm, enum bt_etm_op op, u64 ip)
{
	add(etm, (struct bt_etm_element){ .op = op, .ip = ip });
}

/* P0 elements that tell nothing about the flow. */
static void add_blanks(struct bt_etm *etm, u32 nr)
{
	if (nr)
		add(etm, (struct bt_etm_element){ .nr_blank = nr, .is_p0 = true });
}

static void add_exception(struct bt_etm *etm, const struct bt_etm_packet *packet)
{
	bool reset = packet->value == (has(etm, BT_ETM_M_PROFILE) ? M_EXCEPTION_RESET :
								     EXCEPTION_RESET);

	if ((packet->has & BT_ETM_HAS_TARGET) && !reset)
		add(etm, (struct bt_etm_element){ .op = BT_ETM_OP_TARGET, .open = true });
	add(etm, (struct bt_etm_element){
		.op = reset ? BT_ETM_OP_BREAK : BT_ETM_OP_EXCEPTION,
		.is_p0 = true,
		.open = true,
	});
}

static void add_address(struct bt_etm *etm, u64 address)
{
	struct bt_etm_elements *elements = &etm->elements;

	if (!elements->nr_open)
		add_plain(etm, BT_ETM_OP_TARGET, address);
	for (u32 position = elements->end; elements->nr_open;) {
		struct bt_etm_element *element = at(elements, --position);

		if (!element->open)
			continue;
		elements->nr_open--;
		element->open = false;
		element->ip = address;
		if (has(etm, BT_ETM_M_PROFILE) && element->op == BT_ETM_OP_EXCEPTION &&
		    (address & ~BT_ETM_T32_BIT) == M_TAIL_CHAIN)
			element->op = BT_ETM_OP_BREAK;
	}
}

static void add_elements(struct bt_etm *etm, const struct bt_etm_packet *packet)
{
	struct bt_etm_element element = { .ip = packet->address, .is_p0 = true };

	if (packet->has & BT_ETM_HAS_CONTEXT)
		add_plain(etm, BT_ETM_OP_CONTEXT, !!(packet->context & BT_ETM_CONTEXT_SF));

	switch (packet->type) {
	case BT_ETM_CONTEXT_32 ... BT_ETM_TARGET_64_T32:
		add_address(etm, packet->address);
		return;
	case BT_ETM_TRACE_ON:
		add_plain(etm, BT_ETM_OP_BREAK, 0);
		fallthrough;
	case BT_ETM_TRACE_INFO:
		add_plain(etm, BT_ETM_OP_UNSTACK, 0);
		return;
	case BT_ETM_DISCARD:
		drop_all(&etm->elements);
		fallthrough;
	case BT_ETM_TRANSACTION_FAIL:
		add_plain(etm, BT_ETM_OP_BREAK, 0);
		return;
	case BT_ETM_TRANSACTION_START:
		add_blanks(etm, has(etm, BT_ETM_START_IS_P0));
		return;
	case BT_ETM_EXCEPTION_RETURN:
	case BT_ETM_FUNCTION_RETURN:
		add_blanks(etm, has(etm, BT_ETM_M_PROFILE));
		return;
	case BT_ETM_EXCEPTION:
		add_exception(etm, packet);
		return;
	case BT_ETM_PE_RESET:
		element.op = BT_ETM_OP_BREAK;
		break;
	case BT_ETM_SOURCE_MATCH ... BT_ETM_SOURCE_64_T32:
		element.op = BT_ETM_OP_SOURCE;
		break;
	case BT_ETM_Q:
		element.op = BT_ETM_OP_Q;
		element.count = packet->count;
		element.open = !(packet->has & BT_ETM_HAS_ADDRESS);
		break;
	default:
		if (!packet->atoms)
			return;
		element.op = BT_ETM_OP_ATOMS;
		element.ip = packet->atoms;
	}
	add(etm, element);
}

/* @nr is at most the depth. */
static void cancel(struct bt_etm *etm, u32 nr)
{
	struct bt_etm_elements *elements = &etm->elements;

	for (elements->depth -= nr; nr; elements->end--) {
		struct bt_etm_element *newest = at(elements, elements->end - 1);
		u32 weight = weight_of(newest);

		if (nr < weight) {
			if (newest->op == BT_ETM_OP_ATOMS)
				newest->ip = first_atoms(newest->ip, weight - nr);
			else
				newest->nr_blank -= nr;
			return;
		}
		nr -= weight;
		elements->nr_open -= newest->open;
	}
}

/* Turns the newest atom round, which voids the addresses after it. False if there is none. */
static bool mispredict(struct bt_etm *etm)
{
	struct bt_etm_elements *elements = &etm->elements;
	u32 position = elements->end;

	for (u64 left = elements->depth; left;) {
		struct bt_etm_element *element = at(elements, --position);

		if (element->op == BT_ETM_OP_ATOMS) {
			element->ip ^= BIT_ULL(weight_of(element) - 1);
			return true;
		}
		/* It may be among those that were traced before the first sync point. */
		if (element->op == BT_ETM_OP_NONE && element->is_p0)
			return true;
		if (element->op == BT_ETM_OP_TARGET)
			element->op = BT_ETM_OP_NONE;
		left -= weight_of(element);
	}
	return false;
}

/* Returns NULL, or what is wrong. */
static const char *resolve(struct bt_etm *etm, const struct bt_etm_packet *packet)
{
	struct bt_etm_elements *elements = &etm->elements;

	if ((packet->has & (BT_ETM_HAS_COMMIT | BT_ETM_HAS_CANCEL)) &&
	    packet->count > elements->depth)
		return "more elements are resolved than there are";
	if (packet->has & BT_ETM_HAS_COMMIT)
		commit(elements, packet->count);
	if (packet->has & BT_ETM_HAS_CANCEL)
		cancel(etm, packet->count);
	if ((packet->has & BT_ETM_HAS_MISPREDICT) && !mispredict(etm))
		return "a mispredict has no atom";
	return NULL;
}

static const char *take_in_flow(struct bt_etm *etm, const struct bt_etm_packet *packet)
{
	struct bt_etm_elements *elements = &etm->elements;
	u64 nr_p0 = elements->depth + elements->due;
	u32 nr = elements->end - elements->oldest;
	bool was_open = elements->nr_open;

	if (nr > BT_ETM_MAX_ELEMENTS - MAX_NEW_ELEMENTS)
		return "too many elements wait for a commit";
	/* Only these search the elements. */
	if (was_open || (packet->has & (BT_ETM_HAS_CANCEL | BT_ETM_HAS_MISPREDICT)))
		etm->graph.budget -= nr / ELEMENTS_PER_UNIT;
	add_elements(etm, packet);
	if (was_open && elements->depth + elements->due > nr_p0)
		return "an exception or a Q element has no address";
	return resolve(etm, packet);
}

void bt_etm_take(struct bt_etm *etm, const struct bt_etm_packet *packet)
{
	struct bt_etm_elements *elements = &etm->elements;
	const char *error = NULL;

	if (packet->type == BT_ETM_OVERFLOW) {
		/* Packets stay whole, but the history of addresses is of no use. */
		bt_etm_note_loss(etm, BT_LOSS_OVERFLOW, NULL, 0);
		bt_etm_restart(etm, min_t(u8, elements->phase, BT_ETM_WANT_INFO));
	} else if (packet->type == BT_ETM_ASYNC) {
		elements->phase = max_t(u8, elements->phase, BT_ETM_WANT_INFO);
		etm->stats.sync_points++;
	} else if (packet->type < BT_ETM_ASYNC) {
		if (elements->phase != BT_ETM_WANT_ASYNC || packet->type == BT_ETM_NOT_SYNC)
			error = bt_etm_fault(packet);
	} else if (elements->phase == BT_ETM_FLOW) {
		error = take_in_flow(etm, packet);
	} else if (elements->phase == BT_ETM_WANT_INFO && packet->type == BT_ETM_TRACE_INFO) {
		/* Only now is its depth news. Later it repeats what the packets have shown. */
		add_blanks(etm, packet->count);
		elements->phase = BT_ETM_FLOW;
	} else if (elements->phase == BT_ETM_WANT_INFO &&
		   (packet->atoms || (packet->has & BT_ETM_HAS_ADDRESS))) {
		error = "the trace goes on without a trace info";
	}
	if (!error)
		return;
	bt_etm_note_loss(etm, BT_LOSS_BAD_TRACE, error, 0);
	etm->stats.error_offset = packet->offset;
	bt_etm_restart(etm, BT_ETM_WANT_ASYNC);
}

bool bt_etm_next_move(struct bt_etm_elements *elements, struct bt_etm_move *move)
{
	struct bt_etm_element *oldest = at(elements, elements->oldest);
	u32 weight, nr;

	if (elements->oldest == elements->end || oldest->open || (oldest->is_p0 && !elements->due))
		return false;
	weight = weight_of(oldest);
	nr = min_t(u64, weight, elements->due);
	elements->due -= nr;
	*move = (struct bt_etm_move){ .ip = oldest->ip, .op = oldest->op };
	if (oldest->op == BT_ETM_OP_Q)
		move->count = oldest->count;

	if (nr == weight) {
		elements->oldest++;
	} else if (oldest->op == BT_ETM_OP_ATOMS) {
		move->ip = first_atoms(oldest->ip, nr);
		oldest->ip >>= nr;
	} else {
		oldest->nr_blank -= nr;
	}
	return true;
}
