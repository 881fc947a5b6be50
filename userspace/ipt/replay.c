// SPDX-License-Identifier: GPL-2.0
/*
 * Code changes only where tracing is off, so what the kernel read for any part of a stretch
 * of tracing holds for all of it. libipt reads ahead, and its offset does not tell which
 * stretch it is in. So each stretch that needs code gets a cue before it: an MNT packet,
 * which libipt reports in order.
 */
#include <linux/minmax.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "decode/pt_note.h"
#include "lib/program.h"
#include "replay.h"

#define CODE_PAGE	256
/* The top byte of a cue, which no note has. The rest is how many readings apply. */
#define CUE		(0xc0ULL << BT_NOTE_VALUE_BITS)

struct bt_reading {
	size_t offset;		/* in the trace */
	size_t code;		/* where its bytes are */
	u64 address;
	u32 space, size;
};

struct page {
	u64 address;
	u32 space;
	u8 bytes[CODE_PAGE];
	bool known[CODE_PAGE];
};

static void append(struct bt_bytes *to, const void *bytes, size_t size)
{
	if (to->size + size >= to->room) {
		to->room = 2 * (to->size + size) + 1;
		to->of = bt_need(realloc(to->of, to->room));
	}
	memcpy(to->of + to->size, bytes, size);
	to->size += size;
}

static void append_mnt(struct bt_bytes *to, u64 payload)
{
	static const u8 opcode[] = BT_NOTE_OPCODE;

	append(to, opcode, sizeof(opcode));
	append(to, &payload, sizeof(payload));
}

void bt_replay_add(struct bt_replay *replay, const struct brtally_record *record)
{
	const struct brtally_bytes *body = bt_body(record);

	if (record->type == BRTALLY_TRACE) {
		append(&replay->trace, body->bytes, body->size);
	} else if (record->type == BRTALLY_CODE) {
		*bt_append(&replay->readings, &replay->nr_readings) = (struct bt_reading){
			replay->trace.size, replay->code.size, body->addr, body->space, body->size
		};
		append(&replay->code, body->bytes, body->size);
	} else if (replay->trace.size) {
		append_mnt(&replay->trace, body->addr);
	} else if (bt_note_of(body->addr) == BT_NOTE_SPACE) {
		/* libipt starts at the first sync point, and would miss it. */
		replay->space = bt_note_value(body->addr);
	}
}

static int compare_pages(const void *left, const void *right)
{
	const struct page *a = left, *b = right;

	if (a->space != b->space)
		return a->space < b->space ? -1 : 1;
	return (a->address > b->address) - (a->address < b->address);
}

static struct page *find_page(struct bt_replay *replay, u32 space, u64 address, bool make)
{
	struct page key, **found, *page;

	key.address = address - address % CODE_PAGE;
	key.space = space;
	found = tfind(&key, &replay->pages, compare_pages);
	if (found || !make)
		return found ? *found : NULL;
	page = bt_need(calloc(1, sizeof(*page)));
	page->address = key.address;
	page->space = space;
	bt_need(tsearch(page, &replay->pages, compare_pages));
	return page;
}

static void apply(struct bt_replay *replay, const struct bt_reading *reading)
{
	for (size_t done = 0, part; done < reading->size; done += part) {
		u64 address = reading->address + done, at = address % CODE_PAGE;
		struct page *page = find_page(replay, reading->space, address, true);

		part = min_t(size_t, reading->size - done, CODE_PAGE - at);
		memcpy(page->bytes + at, replay->code.of + reading->code + done, part);
		memset(page->known + at, true, part);
	}
}

static void apply_up_to(struct bt_replay *replay, size_t nr)
{
	while (replay->nr_applied < min(nr, replay->nr_readings))
		apply(replay, &replay->readings[replay->nr_applied++]);
}

static size_t read_code(void *ctx, u64 ip, u8 *buf, size_t size)
{
	struct bt_replay *replay = ctx;
	u32 space = bt_is_user(ip) ? replay->space : 0;
	const struct page *page = replay->latest;
	size_t done;

	for (done = 0; done < size; done++, ip++) {
		if (!page || page->space != space || ip - page->address >= CODE_PAGE)
			page = find_page(replay, space, ip, false);
		if (!page || !page->known[ip % CODE_PAGE])
			break;
		buf[done] = page->bytes[ip % CODE_PAGE];
	}
	replay->latest = page;
	return done;
}

static void take_mnt(void *ctx, u64 payload)
{
	struct bt_replay *replay = ctx;

	if (payload - bt_note_value(payload) == CUE)
		apply_up_to(replay, bt_note_value(payload));
	else if (bt_note_of(payload) == BT_NOTE_SPACE)
		replay->space = bt_note_value(payload);
}

/* Copies a trace, with cues. */
struct cueing {
	struct bt_replay *replay;
	struct bt_bytes cued;
	size_t copied;		/* also where the present stretch starts */
	size_t nr_cued;
};

/* The stretch ends at @offset, where the next one may start. */
static void end_stretch(struct cueing *cueing, size_t offset)
{
	struct bt_replay *replay = cueing->replay;
	size_t before = cueing->nr_cued;

	while (cueing->nr_cued < replay->nr_readings &&
	       replay->readings[cueing->nr_cued].offset < offset)
		cueing->nr_cued++;
	if (!cueing->copied)
		apply_up_to(replay, cueing->nr_cued);
	else if (cueing->nr_cued > before)
		append_mnt(&cueing->cued, CUE | cueing->nr_cued);
	append(&cueing->cued, replay->trace.of + cueing->copied, offset - cueing->copied);
	cueing->copied = offset;
}

static void cue_from_sync_point(struct cueing *cueing, struct pt_packet_decoder *decoder)
{
	struct pt_packet packet;
	uint64_t offset;

	while (pt_pkt_next(decoder, &packet, sizeof(packet)) >= 0)
		if (packet.type == ppt_tip_pgd && !pt_pkt_get_offset(decoder, &offset))
			end_stretch(cueing, offset);
}

static struct bt_bytes add_cues(struct bt_replay *replay, const struct pt_config *config)
{
	struct pt_packet_decoder *decoder = bt_need(pt_pkt_alloc_decoder(config));
	struct cueing cueing = { .replay = replay };
	uint64_t offset;

	/* After an error libipt goes back to the sync point after the last that it started at. */
	while (pt_pkt_sync_forward(decoder) >= 0 && !pt_pkt_get_offset(decoder, &offset))
		if (offset >= cueing.copied)
			cue_from_sync_point(&cueing, decoder);
	pt_pkt_free_decoder(decoder);
	end_stretch(&cueing, replay->trace.size);
	return cueing.cued;
}

void bt_replay_run(struct bt_replay *replay, const struct bt_trace *setup, struct bt_tally *counts,
		   struct bt_outcome *outcome)
{
	const struct bt_ipt_code code = { read_code, take_mnt, replay };
	struct pt_config config;
	struct bt_bytes cued;

	if (replay->trace.size) {
		bt_ipt_configure_bytes(&config, setup, replay->trace.of, replay->trace.size);
		cued = add_cues(replay, &config);
		free(replay->trace.of);
		replay->trace = (struct bt_bytes){};
		bt_ipt_configure_bytes(&config, setup, cued.of, cued.size);
		bt_ipt_walk(&config, &code, counts, outcome);
		free(cued.of);
	}
	apply_up_to(replay, replay->nr_readings);
	replay->nr_readings = 0;
	replay->nr_applied = 0;
	replay->code.size = 0;
}

void bt_replay_free(struct bt_replay *replay)
{
	tdestroy(replay->pages, free);
	free(replay->trace.of);
	free(replay->readings);
	free(replay->code.of);
}
