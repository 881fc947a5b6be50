// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <stdlib.h>

#include "listing.h"
#include "program.h"
#include "pt_pass.h"

void bt_pt_check_start(const struct bt_buffer *buffer, struct bt_outcome *outcome)
{
	bool synced = false, noted = false;
	u64 offset = 0;

	for (size_t i = 0; i < buffer->nr_chunks; offset += buffer->chunks[i++].size) {
		const struct bt_chunk *chunk = &buffer->chunks[i];
		const u8 *stray;
		size_t sync;

		if (chunk->after_gap) {
			synced = false;
			noted = false;
		}
		if (synced)
			continue;
		sync = bt_pt_find_psb(chunk->bytes, chunk->size);
		synced = sync < chunk->size;
		outcome->synced |= synced;
		stray = memchr_inv(chunk->bytes, 0, sync);
		if (stray && !noted)
			bt_outcome_error(outcome, BT_LOSS_BAD_TRACE,
					 "bytes before the first sync point",
					 offset + (stray - chunk->bytes), 0);
		noted |= !!stray;
	}
}

/* A packet or a PSB can span chunks, so the listing works on a copy. */
struct lister {
	struct bt_pass *pass;
	struct bt_pt_parser parser;
	bool synced;
	u64 offset;		/* of @bytes in the buffer */
	size_t size;
	u8 bytes[SZ_64K];
};

/* Lists the packets in the copy, and keeps what may be the start of another. */
static void list_copy(struct lister *lister, bool is_last)
{
	struct bt_outcome *outcome = lister->pass->outcome;
	size_t at = 0;

	while (at < lister->size) {
		size_t left = lister->size - at, sync;
		struct bt_pt_packet packet;
		int err;

		if (!lister->synced) {
			sync = bt_pt_find_psb(lister->bytes + at, left);
			/* What follows tells where a run of the pattern ends. */
			if (!is_last && sync + 2 * BT_PT_PSB_SIZE > left) {
				at += left - min_t(size_t, left, 2 * BT_PT_PSB_SIZE);
				break;
			}
			at += sync;
			lister->parser = (struct bt_pt_parser){ .errata = lister->parser.errata };
			lister->synced = true;
			continue;
		}
		err = bt_pt_parse(&lister->parser, &packet, lister->bytes + at, left);
		if (err == -ENODATA)
			break;
		if (err)
			bt_list_bad_packet(outcome, lister->offset + at);
		else
			bt_list_packet(outcome, lister->offset + at, &packet);
		lister->synced = !err;
		at += err ? 1 : packet.size;
	}
	if (is_last)
		at = lister->size;
	lister->offset += at;
	lister->size -= at;
	memmove(lister->bytes, lister->bytes + at, lister->size);
}

static void list(void *ctx, const u8 *bytes, size_t size)
{
	struct lister *lister = ctx;

	while (size) {
		size_t part = min(size, sizeof(lister->bytes) - lister->size);

		memcpy(lister->bytes + lister->size, bytes, part);
		lister->size += part;
		list_copy(lister, false);
		bytes += part;
		size -= part;
	}
}

static void end_listing(void *ctx)
{
	struct lister *lister = ctx;

	list_copy(lister, true);
	lister->synced = false;
}

void bt_pt_list(struct bt_pass *pass)
{
	struct lister *lister = bt_need(calloc(1, sizeof(*lister)));

	lister->pass = pass;
	lister->parser.errata = bt_trace_errata(pass->trace);
	bt_buffer_feed(pass->trace, pass->buffer, list, end_listing, lister);
	free(lister);
}
