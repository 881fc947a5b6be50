// SPDX-License-Identifier: GPL-2.0
/* From the ring's runs of instructions to pieces of functions, with their bits. */
#include <linux/kernel.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "bits.h"
#include "lib/program.h"
#include "user.h"
#include "view/function.h"

/* Pieces end at multiples of this, so none spans pages, and little of a large function counts. */
#define GRAIN	128

/* Counts that follow the last interval's end make one more. */
void bt_timeline_read(struct bt_timeline *timeline, const struct bt_capture *capture)
{
	struct bt_stream *stream = bt_capture_stream(capture, BT_PART_INTERVALS);
	const struct brtally_record *record;
	bool unfinished = false;

	*timeline = (struct bt_timeline){};
	if (!stream)
		return;
	while ((record = bt_stream_next(stream))) {
		const struct brtally_interval *interval = bt_body(record);

		if (record->type == BRTALLY_CLEAR) {
			*timeline = (struct bt_timeline){ .nr_clears = timeline->nr_clears + 1 };
			unfinished = false;
		} else if (record->type == BRTALLY_INTERVAL) {
			if (interval->number < timeline->nr_intervals ||
			    interval->number > INT64_MAX)
				bt_die("%s: its intervals are out of order", capture->path);
			timeline->missed += interval->number - timeline->nr_intervals;
			timeline->nr_intervals = interval->number + 1;
			unfinished = false;
		} else {
			unfinished |= record->type == BRTALLY_RUNS;
		}
	}
	timeline->nr_intervals += unfinished;
	bt_stream_close(stream);
}

u64 bt_timeline_span(const struct bt_timeline *timeline, u32 max_bits)
{
	u64 span = 1;

	while (span <= INT64_MAX && DIV_ROUND_UP(timeline->nr_intervals, max_bits) > span)
		span *= 2;
	return span;
}

void bt_timeline_show(struct seq_file *m, const struct bt_timeline *timeline)
{
	if (timeline->missed)
		seq_printf(m, "# the recorder missed %llu of %llu intervals; their code shows later\n",
			   timeline->missed, timeline->nr_intervals);
}

struct target {
	struct bt_user_file *file;
	struct slot {
		u32 piece;	/* from 1; 0 if none yet */
		bool is_due;
	} *slots;
};

/* A file at an address. */
struct mapping {
	u32 number;
	u64 start;
	struct target *target;
};

struct reader {
	const struct bt_capture *capture;
	struct target *targets;
	size_t nr_targets;
	void *mappings;
	/* What has run in an interval whose number is yet to come. */
	struct due {
		struct slot *slot;
		u64 *bits;
	} *due;
	size_t nr_due;
};

static int by_number(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return bt_compare(a->number, b->number);
}

static int has_path(const void *path, const void *element)
{
	const struct target *target = element;

	return strcmp(path, target->file->path);
}

static void take_symbol(struct reader *reader, const struct brtally_symbol *symbol)
{
	struct mapping *mapping, **known;
	struct target *target;

	if (!(symbol->flags & BRTALLY_SYMBOL_FILE))
		return;
	target = bsearch(bt_symbol_name(symbol), reader->targets, reader->nr_targets,
			 sizeof(*target), has_path);
	if (!target)
		return;
	mapping = bt_need(malloc(sizeof(*mapping)));
	*mapping = (struct mapping){ symbol->number, symbol->start, target };
	known = bt_need(tsearch(mapping, &reader->mappings, by_number));
	if (*known != mapping)
		free(mapping);
}

/* Along the file, a new slot begins at each grain, and at each start and end of a function. */
static size_t slot_of(u64 offset, u32 function_before, bool is_inside)
{
	return offset / GRAIN + 2 * (size_t)function_before - is_inside;
}

/* Marks the bytes from @start on that lie in one piece, but none from @end. Returns their end. */
static u64 mark(struct reader *reader, struct target *target, u64 start, u64 end)
{
	const struct bt_elf_functions *functions = &target->file->functions;
	u32 before = bt_elf_function_before(functions, start);
	const struct bt_symbol *symbol = &functions->profile.symbols[before];
	bool is_inside = start - symbol->start < symbol->size;
	struct slot *slot = &target->slots[slot_of(start, before, is_inside)];
	struct bt_usage *usage = &target->file->usage;
	struct bt_piece *piece;
	u64 piece_end;

	end = min(end, ALIGN(start + 1, GRAIN));
	if (is_inside)
		end = min(end, symbol->start + symbol->size);
	else if (before < functions->nr)
		end = min(end, symbol[1].start);

	if (!slot->piece) {
		bt_usage_add(usage, is_inside ? before : BT_NO_SYMBOL, start, end - start);
		slot->piece = usage->nr_pieces;
	}
	piece = &usage->pieces[slot->piece - 1];
	piece_end = max(piece->address + piece->size, end);
	piece->address = min(piece->address, start);
	piece->size = piece_end - piece->address;
	if (!slot->is_due)
		*bt_append(&reader->due, &reader->nr_due) = (struct due){ slot, piece->bits };
	slot->is_due = true;
	return end;
}

static void take_run(struct reader *reader, const struct brtally_run *run)
{
	struct mapping key = { .number = run->symbol };
	struct mapping **mapping = tfind(&key, &reader->mappings, by_number);
	const struct bt_user_file *file;
	u64 start, end;

	if (!mapping || !run->count)
		return;
	file = (*mapping)->target->file;
	start = run->start - (*mapping)->start;
	if (start >= file->size)
		bt_die("%s: %s ran code beyond the end of the file that has its symbols",
		       reader->capture->path, file->path);
	for (end = min(start + run->size, file->size); start < end;)
		start = mark(reader, (*mapping)->target, start, end);
}

static void end_interval(struct reader *reader, u64 bit)
{
	for (size_t i = 0; i < reader->nr_due; i++) {
		bt_bits_set(reader->due[i].bits, bit);
		reader->due[i].slot->is_due = false;
	}
	reader->nr_due = 0;
}

static void read_stream(struct reader *reader, const struct bt_timeline *timeline, u32 nr_bits)
{
	struct bt_stream *stream = bt_capture_stream(reader->capture, BT_PART_INTERVALS);
	u64 span = bt_timeline_span(timeline, nr_bits), clears = 0;
	const struct brtally_record *record;
	const struct brtally_run *run;

	while ((record = bt_stream_next(stream))) {
		const struct brtally_interval *interval = bt_body(record);

		if (clears < timeline->nr_clears) {
			clears += record->type == BRTALLY_CLEAR;
		} else if (record->type == BRTALLY_SYMBOL) {
			take_symbol(reader, bt_body(record));
		} else if (record->type == BRTALLY_RUNS) {
			bt_for_each_entry(run, record)
				take_run(reader, run);
		} else if (record->type == BRTALLY_INTERVAL) {
			end_interval(reader, min(interval->number / span, nr_bits - 1));
		}
	}
	end_interval(reader, min((timeline->nr_intervals - 1) / span, nr_bits - 1));
	bt_stream_close(stream);
}

void bt_user_files_use(struct bt_user_file *files, size_t nr, const struct bt_capture *capture,
		       const struct bt_timeline *timeline, u32 nr_bits)
{
	struct reader reader = { .capture = capture };

	for (struct bt_user_file *file = files; file < files + nr; file++) {
		if (!file->functions.nr)
			continue;
		file->usage.nr_intervals = nr_bits;
		*bt_append(&reader.targets, &reader.nr_targets) = (struct target){
			.file = file,
			.slots = bt_need(calloc(slot_of(file->size, file->functions.nr, false) + 1,
						sizeof(struct slot))),
		};
	}
	if (reader.nr_targets && timeline->nr_intervals && nr_bits)
		read_stream(&reader, timeline, nr_bits);
	tdestroy(reader.mappings, free);
	while (reader.nr_targets)
		free(reader.targets[--reader.nr_targets].slots);
	free(reader.targets);
	free(reader.due);
}
