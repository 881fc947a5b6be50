// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <stdlib.h>

#include "decode/etm/etm.h"
#include "decode/etm/frame.h"
#include "decode/etm/reader.h"
#include "etm_pass.h"
#include "listing.h"
#include "program.h"

/* The decoder is fastest on long pieces, and frames can switch IDs every few bytes. */
#define STAGE_SIZE	8192

/* The stream of one source, for counting or for listing. */
struct stream {
	struct bt_pass *pass;
	const struct bt_source *source;
	struct bt_etm_reader reader;
	struct bt_etm *etm;
	void *memory;
	size_t nr_staged;
	u8 staged[STAGE_SIZE];
};

/* Deals a buffer out to its streams, which begin when they get their first byte. */
struct dealer {
	struct bt_pass *pass;
	void (*begin)(struct stream *stream);
	void (*take)(struct stream *stream, const u8 *bytes, size_t size);
	void (*end)(struct stream *stream);
	void (*finish)(struct stream *stream);
	struct bt_frames frames;
	struct stream *streams[BT_FRAME_NR_IDS];
	bool is_foreign[BT_FRAME_NR_IDS];
	u64 offset;		/* in the buffer, after the piece in hand */
};

static void note_damage(struct dealer *dealer, enum bt_loss loss, const char *error)
{
	dealer->pass->outcome->source = NULL;
	bt_outcome_error(dealer->pass->outcome, loss, error, dealer->offset, 0);
}

static void begin_stream(struct dealer *dealer, u8 id)
{
	const struct bt_buffer *buffer = dealer->pass->buffer;
	const struct bt_source *source = buffer->sources, *end = source + buffer->nr_sources;
	struct stream *stream;

	while (buffer->format != BT_FORMAT_ETM && source < end && source->id != id)
		source++;
	if (source == end) {
		dealer->is_foreign[id] = true;
		if (!buffer->has_messages)
			note_damage(dealer, BT_LOSS_BAD_TRACE, "a trace ID of no known trace unit");
		return;
	}
	stream = bt_need(calloc(1, sizeof(*stream)));
	stream->pass = dealer->pass;
	stream->source = source;
	dealer->streams[id] = stream;
	dealer->begin(stream);
}

static void deal(void *ctx, u8 id, const u8 *bytes, size_t size)
{
	struct dealer *dealer = ctx;

	if (!dealer->streams[id] && !dealer->is_foreign[id])
		begin_stream(dealer, id);
	if (dealer->streams[id])
		dealer->take(dealer->streams[id], bytes, size);
}

static void end_streams(struct dealer *dealer)
{
	for (unsigned int id = 0; id < BT_FRAME_NR_IDS; id++)
		if (dealer->streams[id])
			dealer->end(dealer->streams[id]);
}

static void take_gap(void *ctx)
{
	struct dealer *dealer = ctx;

	end_streams(dealer);
	if (dealer->frames.from_port)
		note_damage(dealer, BT_LOSS_BAD_TRACE, "a sync pattern within a frame");
	else
		dealer->pass->outcome->loss[BT_LOSS_FULL_BUFFER]++;
}

static void take_piece(void *ctx, const u8 *bytes, size_t size)
{
	struct dealer *dealer = ctx;

	dealer->offset += size;
	if (dealer->pass->buffer->format == BT_FORMAT_ETM)
		deal(dealer, 0, bytes, size);
	else
		bt_frames_feed(&dealer->frames, bytes, size);
}

static void take_end(void *ctx)
{
	struct dealer *dealer = ctx;

	end_streams(dealer);
	if (!bt_frames_end(&dealer->frames))
		note_damage(dealer, BT_LOSS_BAD_TRACE, "the trace ends within a frame");
}

static void deal_all(struct dealer *dealer)
{
	struct bt_pass *pass = dealer->pass;

	dealer->frames.take = deal;
	dealer->frames.gap = take_gap;
	dealer->frames.ctx = dealer;
	dealer->frames.from_port = pass->buffer->format == BT_FORMAT_PORT;
	bt_buffer_feed(pass->trace, pass->buffer, take_piece, take_end, dealer);

	for (unsigned int id = 0; id < BT_FRAME_NR_IDS; id++) {
		if (dealer->streams[id] && dealer->finish)
			dealer->finish(dealer->streams[id]);
		free(dealer->streams[id]);
	}
}

static void begin_counting(struct stream *stream)
{
	const struct bt_etm_config config = {
		.read_code = bt_pass_read_code,
		.count = bt_pass_add,
		.ctx = stream->pass,
		.unit = stream->source->unit,
	};

	stream->memory = bt_alloc_pages(BT_ETM_DEFAULT_MEMORY);
	stream->etm = bt_etm_init(stream->memory, BT_ETM_DEFAULT_MEMORY, &config);
}

static void decode_staged(struct stream *stream)
{
	for (size_t done = 0; done < stream->nr_staged;) {
		long budget = LONG_MAX;

		done += bt_etm_decode(stream->etm, stream->staged + done, stream->nr_staged - done,
				      &budget);
	}
	stream->nr_staged = 0;
}

static void stage(struct stream *stream, const u8 *bytes, size_t size)
{
	while (size) {
		size_t part = min(size, STAGE_SIZE - stream->nr_staged);

		memcpy(stream->staged + stream->nr_staged, bytes, part);
		stream->nr_staged += part;
		if (stream->nr_staged == STAGE_SIZE)
			decode_staged(stream);
		bytes += part;
		size -= part;
	}
}

static void complete(struct stream *stream, bool (*work)(struct bt_etm *etm, long *budget))
{
	long budget;

	do
		budget = LONG_MAX;
	while (!work(stream->etm, &budget));
}

static void end_counting(struct stream *stream)
{
	decode_staged(stream);
	complete(stream, bt_etm_end);
}

static void finish_counting(struct stream *stream)
{
	const struct bt_etm_stats *stats = bt_etm_stats(stream->etm);
	struct bt_outcome *outcome = stream->pass->outcome;

	complete(stream, bt_etm_flush);
	outcome->source = stream->source;
	outcome->synced |= stats->sync_points > 0;
	bt_outcome_add(outcome, stats->loss, stats->error, stats->error_offset, stats->error_ip);
	bt_free_pages(stream->memory, BT_ETM_DEFAULT_MEMORY);
}

void bt_etm_count(struct bt_pass *pass)
{
	struct dealer dealer = {
		.pass = pass,
		.begin = begin_counting,
		.take = stage,
		.end = end_counting,
		.finish = finish_counting,
	};

	deal_all(&dealer);
}

static void begin_listing(struct stream *stream)
{
	bt_etm_reader_init(&stream->reader, &stream->source->unit);
}

static void show(struct stream *stream, const struct bt_etm_packet *packet)
{
	stream->pass->outcome->source = stream->source;
	if (packet->type)
		bt_list_etm_packet(stream->pass->outcome, packet);
}

static void list(struct stream *stream, const u8 *bytes, size_t size)
{
	struct bt_etm_packet packet;

	for (size_t done = 0; done < size; show(stream, &packet))
		done += bt_etm_read(&stream->reader, &packet, bytes + done, size - done);
}

static void end_listing(struct stream *stream)
{
	struct bt_etm_packet packet;

	bt_etm_reader_end(&stream->reader, &packet);
	show(stream, &packet);
}

void bt_etm_list(struct bt_pass *pass)
{
	struct dealer dealer = {
		.pass = pass,
		.begin = begin_listing,
		.take = list,
		.end = end_listing,
	};

	deal_all(&dealer);
}
