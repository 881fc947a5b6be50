// SPDX-License-Identifier: GPL-2.0
/*
 * A sync point does not tell all: the edge that led to it, the sites of interrupted
 * thunks, whether guests are skipped and the execution mode may all lie before it.
 *
 * So each thread takes a run-up: it starts some way before its part, finds a sync
 * point there, and forgets what it has counted when its part begins. Its work stands if
 * its decoder was then in the very state in which the part before ends. If not, the
 * decoder of that part goes on through this one.
 */
#include <limits.h>
#include <linux/kernel.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "counts.h"
#include "program.h"
#include "pt_count.h"
#include "pt_state.h"

/* A whole piece or more, which is twice the longest PSB period of any CPU so far. */
#define RUN_UP		(2 * BT_MAX_PIECE)
#define MAX_PSB_PLUS	256
/* Each decoder learns the code anew, which a shorter part does not pay for. */
#define MIN_PART	SZ_2M
#define MAX_PARTS	16
/* Enough for the 200,000 edges of a compiler. */
#define MAX_MEMORY	(4 * BT_PT_DEFAULT_MEMORY)
#define MEMORY_PER_CODE	4

struct part {
	u64 run_up, from, to;	/* offsets in the buffer */
	struct bt_pass pass;
	void *memory;
	size_t memory_size;
	struct bt_pt *pt;
	u64 shift;		/* from the decoder's offsets to those of one that saw all */

	/* The first part has none of these. */
	pthread_t thread;
	bool has_thread;
	struct bt_trace trace;	/* a copy, since reading its image leaves marks */
	struct bt_image run_up_image;
	struct bt_tally counts;
	struct bt_pt_state start;
	u64 start_offset;
};

/* Neither a short trace nor little code can fill much, and zeroing it takes time. */
size_t bt_pt_memory_for(const struct bt_trace *trace, const struct bt_buffer *buffer)
{
	u64 size = 0;

	for (size_t i = 0; i < trace->image.nr; i++)
		size += MEMORY_PER_CODE * min_t(u64, trace->image.segments[i].size, MAX_MEMORY);
	size = min_t(u64, size, bt_buffer_size(buffer));
	return min_t(u64, ALIGN_DOWN(SZ_4M + size, SZ_2M), MAX_MEMORY);
}

static void start_decoder(struct part *part)
{
	const struct bt_trace *trace = part->pass.trace;
	struct bt_pt_config config = {
		.read_code = bt_pass_read_code,
		.count = bt_pass_add,
		.ctx = &part->pass,
		.errata = bt_trace_errata(trace),
		.no_ret_compression = trace->no_ret_compression,
		.nr_ranges = trace->filter.nr,
	};

	for (unsigned int i = 0; i < trace->filter.nr; i++) {
		config.ranges[i].first = trace->filter.ranges[i].first;
		config.ranges[i].last = trace->filter.ranges[i].last;
	}
	part->memory_size = trace->decoder_memory ?: bt_pt_memory_for(trace, part->pass.buffer);
	part->memory = bt_alloc_pages(part->memory_size);
	part->pt = bt_need(bt_pt_init(part->memory, part->memory_size, &config));
}

static void decode(void *pt, const u8 *bytes, size_t size)
{
	size_t done = 0;

	while (done < size) {
		long budget = LONG_MAX;

		done += bt_pt_decode(pt, bytes + done, size - done, &budget);
	}
}

static void end_decoding(void *pt)
{
	bt_pt_end(pt);
}

static void flush(struct bt_pt *pt)
{
	long budget;

	do
		budget = LONG_MAX;
	while (!bt_pt_flush(pt, &budget));
}

static void decode_range(struct part *part, u64 from, u64 to)
{
	bt_buffer_feed_range(part->pass.trace, part->pass.buffer, from, to, decode, end_decoding,
			     part->pt);
	if (to == U64_MAX)
		bt_pt_end(part->pt);
	flush(part->pt);
}

/* The first sync point of all decides whether guests are skipped. */
static void decode_first_psb(struct part *part)
{
	const struct bt_chunk *chunk = part->pass.buffer->chunks;
	size_t sync = bt_pt_find_psb(chunk->bytes, chunk->size);

	decode(part->pt, chunk->bytes + sync, min_t(size_t, chunk->size - sync, MAX_PSB_PLUS));
	bt_pt_end(part->pt);
}

static void *run_thread(void *argument)
{
	struct part *part = argument;

	bt_counts_init(&part->counts);
	start_decoder(part);
	decode_first_psb(part);
	decode_range(part, part->run_up, part->from);

	part->start_offset = bt_pt_save_state(part->pt, &part->start);
	bt_image_borrow(&part->run_up_image, &part->trace.image);
	bt_tally_clear(&part->counts);
	*bt_pt_stats(part->pt) = (struct bt_pt_stats){};
	decode_range(part, part->from, part->to);
	return NULL;
}

static void start_thread(struct part *part)
{
	part->trace = *part->pass.trace;
	bt_image_borrow(&part->trace.image, &part->pass.trace->image);
	part->pass.trace = &part->trace;
	part->pass.counts = &part->counts;
	part->has_thread = !pthread_create(&part->thread, NULL, run_thread, part);
}

/* Whether @next began as @part ends. Its run-up must also have read no code in error. */
static bool continues(const struct bt_pass *pass, const struct part *part, struct part *next)
{
	struct bt_pt_state end;
	u64 offset = bt_pt_save_state(part->pt, &end);

	next->shift = part->shift + offset - next->start_offset;
	bt_image_add_wants(&pass->trace->image, &part->pass.trace->image);
	return !memcmp(&end, &next->start, sizeof(end)) &&
	       bt_image_wants_all(&pass->trace->image, &next->run_up_image);
}

static void hand_in(struct bt_pass *pass, const struct part *part)
{
	const struct bt_pt_stats *stats = bt_pt_stats(part->pt);

	for (u32 i = 0; i < part->counts.nr; i++)
		bt_counts_add(pass->counts, &part->counts.records[i]);
	bt_image_add_wants(&pass->trace->image, &part->pass.trace->image);
	bt_outcome_add(pass->outcome, stats->loss, stats->error, stats->error_offset + part->shift,
		       stats->error_ip);
	pass->outcome->evictions += stats->evictions;
}

static void free_part(struct part *part)
{
	if (part->memory)
		bt_free_pages(part->memory, part->memory_size);
	if (part->has_thread)
		bt_counts_free(&part->counts);
	bt_image_give_back(&part->trace.image);
	bt_image_give_back(&part->run_up_image);
}

unsigned int bt_pt_count_parts(struct bt_pass *pass, unsigned int nr)
{
	struct part *parts = bt_need(calloc(nr, sizeof(*parts))), *known = parts;
	u64 size = bt_buffer_size(pass->buffer) / nr;
	unsigned int in_vain = 0;

	for (unsigned int i = 0; i < nr; i++) {
		parts[i].pass = *pass;
		parts[i].from = i * size;
		parts[i].to = i + 1 < nr ? (i + 1) * size : U64_MAX;
		parts[i].run_up = parts[i].from - min_t(u64, size, RUN_UP);
		if (parts[i].from)
			start_thread(&parts[i]);
	}
	start_decoder(known);
	decode_range(known, known->from, known->to);

	for (struct part *next = parts + 1; next < parts + nr; next++) {
		if (next->has_thread && !pthread_join(next->thread, NULL) &&
		    continues(pass, known, next)) {
			hand_in(pass, known);
			known = next;
		} else {
			decode_range(known, next->from, next->to);
			in_vain++;
		}
	}
	hand_in(pass, known);

	for (unsigned int i = 0; i < nr; i++)
		free_part(&parts[i]);
	free(parts);
	return in_vain;
}

void bt_pt_count(struct bt_pass *pass)
{
	u64 nr = min(bt_buffer_size(pass->buffer) / MIN_PART, pass->trace->max_threads);

	if (pass->trace->no_flow)
		bt_die("%s: %s", pass->trace->path, pass->trace->no_flow);
	bt_pt_count_parts(pass, min_t(u64, nr ?: 1, MAX_PARTS));
}
