// SPDX-License-Identifier: GPL-2.0
#include <linux/rculist.h>

#include "decode/pt_note.h"
#include "feed.h"
#include "flight/flight.h"
#include "raw.h"
#include "text/code.h"
#include "user/space.h"

/* A decoder heeds the latest of each of these notes, and no others. */
#define NR_STATES	(BT_NOTE_MUTE + 1)

/* Notes wait for their trace, as one may come from an NMI that struck a writer of the ring. */
static DEFINE_PER_CPU(u64 [NR_STATES], waiting_notes);

static void offer(enum brtally_type type, const struct bt_body *body)
{
	struct bt_feed *feed;

	list_for_each_entry_rcu(feed, &bt_feeds, node, irqs_disabled())
		if (feed->wants_trace)
			bt_buffer_offer(&feed->buffer, type, body);
}

static void offer_bytes(enum brtally_type type, u64 addr, u32 space, const u8 *bytes, size_t size)
{
	const struct brtally_bytes start = { addr, space, size };

	offer(type, &(struct bt_body){ &start, bytes, sizeof(start), size });
}

void bt_raw_trace(const u8 *trace, size_t size)
{
	u64 *note = this_cpu_ptr(waiting_notes);
	size_t part, i;

	for (i = 0; i < NR_STATES; i++)
		if (note[i])
			offer_bytes(BRTALLY_NOTE, note[i], 0, NULL, 0);
	memset(note, 0, sizeof(waiting_notes));
	for (; size; trace += part, size -= part) {
		part = min(size, BT_MAX_BODY - sizeof(struct brtally_bytes));
		offer_bytes(BRTALLY_TRACE, 0, 0, trace, part);
	}
}

void bt_raw_note(u64 payload)
{
	if (bt_note_of(payload) < NR_STATES)
		this_cpu_write(waiting_notes[bt_note_of(payload)], payload);
}

void bt_raw_end(void)
{
	offer(BRTALLY_TRACE_END, &(struct bt_body){});
}

static size_t read_code(void *ctx, u64 ip, u8 *buf, size_t size)
{
	size = bt_code_read(ctx, ip, buf, size);
	if (size)
		offer_bytes(BRTALLY_CODE, ip, 0, buf, size);
	return size;
}

static size_t read_user_code(void *ctx, u16 space, u64 ip, u8 *buf, size_t size)
{
	size = bt_space_read(ctx, space, ip, buf, size);
	if (size)
		offer_bytes(BRTALLY_CODE, ip, space, buf, size);
	return size;
}

static void describe(struct brtally_setup *setup, const struct bt_plan *plan)
{
	const struct bt_pt_config *decoder = &plan->decoder;
	unsigned int i;

	*setup = (struct brtally_setup){ .nr_ranges = decoder->nr_ranges };
	for (i = 0; i < decoder->nr_ranges; i++) {
		setup->ranges[i].first = decoder->ranges[i].first;
		setup->ranges[i].last = decoder->ranges[i].last;
	}
	setup->flags |= decoder->no_ret_compression ? 0 : BRTALLY_SETUP_RET_COMPRESSION;
	setup->flags |= decoder->cr3_filter ? BRTALLY_SETUP_CR3_FILTER : 0;
	setup->flags |= plan->program.user ? BRTALLY_SETUP_USER_CODE : 0;
	setup->flags |= plan->filtered || decoder->role ? BRTALLY_SETUP_SELECTIVE : 0;
}

void bt_raw_begin(struct bt_plan *plan)
{
	struct brtally_setup setup;
	struct bt_feed *feed;
	bool wanted = false;

	list_for_each_entry(feed, &bt_feeds, node) {
		feed->wants_trace = !plan->is_trial && !bt_flight_mode() &&
				    (READ_ONCE(feed->buffer.reader->flags) & BRTALLY_WANT_TRACE);
		wanted |= feed->wants_trace;
	}
	if (!wanted)
		return;
	describe(&setup, plan);
	local_irq_disable();
	offer(BRTALLY_SETUP, &(struct bt_body){ &setup, .start_size = sizeof(setup) });
	local_irq_enable();

	plan->decoder.read_code = read_code;
	if (plan->decoder.read_user_code)
		plan->decoder.read_user_code = read_user_code;
	bt_code_forget_all();
}
