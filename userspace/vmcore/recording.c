// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <string.h>

#include "history/patterns.h"
#include "lib/counts.h"
#include "lib/program.h"
#include "recording.h"
#include "snapshot/write.h"

#define CODE_STEP	256
#define NR_STEPS	(-BT_TEXT_START / CODE_STEP)

#define DECODER_MEMORY	(4 * SZ_1M)

/* While a record is counted, its space is the numbers of both its symbols. */
#define NUMBER_BITS	16
#define MAX_NUMBER	(BIT(NUMBER_BITS) - 1)

static size_t step_of(u64 address)
{
	return (address - BT_TEXT_START) / CODE_STEP;
}

static void touch(struct bt_dumped_recording *dumped, u64 first, u64 last)
{
	if (first >= BT_TEXT_START && last >= first)
		memset(dumped->touched + step_of(first), true, step_of(last) - step_of(first) + 1);
}

static size_t read_code(void *ctx, u64 version, u64 ip, u8 *buf, size_t size)
{
	struct bt_dumped_recording *dumped = ctx;

	if (ip < BT_TEXT_START)
		return 0;
	size = bt_pieces_read(&dumped->text->changes, version, ip, buf, size,
			      bt_dump_try_read(dumped->dump, ip, buf, size));
	/* One byte more, for the name of what follows and for the reason why it ended. */
	touch(dumped, ip, ip + size);
	return size;
}

static u32 add_string(struct bt_dumped_recording *dumped, const char *string)
{
	return bt_append_string(&dumped->profile.strings, &dumped->strings_size, string);
}

static u32 symbol_at(struct bt_dumped_recording *dumped, u64 version, u64 ip)
{
	const struct bt_piece *piece = bt_pieces_find(&dumped->text->names, version, ip);
	struct bt_symbol *symbol;

	touch(dumped, ip, ip);
	if (!piece || !piece->data)
		return BT_NO_SYMBOL;
	if (!dumped->numbers[piece->order]) {
		dumped->numbers[piece->order] = dumped->nr_symbols;
		symbol = bt_append(&dumped->profile.symbols, &dumped->nr_symbols);
		symbol->start = piece->start;
		symbol->size = piece->size;
		symbol->name = add_string(dumped, piece->data);
		symbol->module = add_string(dumped, bt_piece_module(piece));
	}
	return dumped->numbers[piece->order];
}

/* Links each symbol of a run to the next. */
static void follow_run(struct bt_dumped_recording *dumped, u64 version, u32 number, u64 last)
{
	while (number != BT_NO_SYMBOL) {
		const struct bt_symbol *symbol = &dumped->profile.symbols[number];
		u64 end = symbol->start + symbol->size;
		u32 next;

		if (end - 1 >= last)
			break;
		next = symbol_at(dumped, version, end);
		dumped->profile.symbols[number].next = next;
		number = next;
	}
}

static void count(void *ctx, u64 version, const struct bt_record *counted)
{
	struct bt_dumped_recording *dumped = ctx;
	struct bt_record record = *counted;
	u32 from = symbol_at(dumped, version, record.from);
	u32 to = symbol_at(dumped, version, bt_far_end(&record));

	if (bt_is_run(&record))
		follow_run(dumped, version, from, bt_far_end(&record));
	record.space = from << NUMBER_BITS | to;
	if (from > MAX_NUMBER || to > MAX_NUMBER)
		dumped->loss[BT_LOSS_FULL_TABLE]++;
	else
		bt_counts_add(&dumped->counts, &record);
}

static void finish_profile(struct bt_dumped_recording *dumped)
{
	struct bt_profile *profile = &dumped->profile;

	profile->records = dumped->counts.records;
	profile->nr_records = dumped->counts.nr;
	profile->nr_symbols = dumped->nr_symbols;
	profile->ends = bt_need(calloc(profile->nr_records + 1, sizeof(*profile->ends)));
	for (u32 i = 0; i < profile->nr_records; i++) {
		u32 space = profile->records[i].space;

		profile->ends[i] = (struct bt_ends){ space >> NUMBER_BITS, space & MAX_NUMBER };
	}
}

void bt_dumped_decode(struct bt_dumped_recording *dumped, const struct bt_text *text)
{
	struct bt_recording *recording = &dumped->recording;
	void *memory = bt_alloc_pages(DECODER_MEMORY);
	struct bt_window window;

	dumped->text = text;
	dumped->touched = bt_need(calloc(NR_STEPS, 1));
	dumped->numbers = bt_need(calloc(text->names.nr + 1, sizeof(*dumped->numbers)));
	recording->about.oldest_version = text->oldest_version;
	bt_counts_init(&dumped->counts);
	bt_append(&dumped->profile.symbols, &dumped->nr_symbols);
	add_string(dumped, "");

	for (size_t i = 0; i < recording->nr_tracks; i++) {
		if (bt_track_is_silent(&recording->tracks[i]))
			continue;
		bt_flight_window(NULL, recording, &recording->tracks[i], &window);
		window.config.ctx = dumped;
		window.read_code = read_code;
		bt_window_count(&window, memory, DECODER_MEMORY, count, dumped->loss);
	}
	bt_recording_add_losses(recording, dumped->loss);
	finish_profile(dumped);
	bt_free_pages(memory, DECODER_MEMORY);
}

static bool is_needed(const struct bt_dumped_recording *dumped, const struct bt_piece *piece)
{
	size_t first = step_of(piece->start), last = step_of(piece->start + piece->size - 1);

	return memchr(dumped->touched + first, true, last - first + 1);
}

/* Their order settles ties, so it is kept. Returns an array to free(). */
static const struct bt_piece **in_order(const struct bt_pieces *pieces)
{
	const struct bt_piece **all = bt_need(calloc(pieces->nr + 1, sizeof(*all)));

	for (size_t i = 0; i < pieces->nr; i++)
		all[pieces->of[i].order] = &pieces->of[i];
	return all;
}

static void write_code(struct seq_file *m, const struct bt_dumped_recording *dumped)
{
	const struct bt_piece **changes = in_order(&dumped->text->changes), *piece;
	const struct brtally_versions always = { 0, UINT64_MAX };
	u8 code[CODE_STEP];

	for (size_t i = 0; (piece = changes[i]); i++)
		if (is_needed(dumped, piece))
			bt_write_code(m, piece->start, piece->size, piece->versions, piece->data);
	for (size_t step = 0; step < NR_STEPS; step++) {
		u64 start = BT_TEXT_START + step * CODE_STEP;

		if (dumped->touched[step] &&
		    bt_dump_try_read(dumped->dump, start, code, CODE_STEP) == CODE_STEP)
			bt_write_code(m, start, CODE_STEP, always, code);
	}
	free(changes);
}

static void write_names(struct seq_file *m, const struct bt_dumped_recording *dumped)
{
	const struct bt_piece **names = in_order(&dumped->text->names), *piece;

	for (size_t i = 0; (piece = names[i]); i++) {
		struct brtally_name name = { piece->start, piece->versions, piece->size };
		const char *module = piece->data ? bt_piece_module(piece) : "";

		if (!is_needed(dumped, piece))
			continue;
		name.flags = piece->flags;
		if (piece->data && bt_patterns_match(dumped->report_code, piece->data))
			name.flags |= BRTALLY_NAME_REPORT;
		bt_write_name(m, BRTALLY_SNAP_NAME, name, piece->data ?: "", module);
	}
	free(names);
}

void bt_dumped_write(struct seq_file *m, const struct bt_dumped_recording *dumped)
{
	const struct bt_recording *recording = &dumped->recording;

	bt_write_record(m, BRTALLY_SNAP_RECORDING, &recording->about, sizeof(recording->about),
			NULL, 0);
	write_code(m, dumped);
	write_names(m, dumped);
	for (size_t i = 0; i < recording->nr_tracks; i++) {
		const struct bt_track *track = &recording->tracks[i];

		bt_write_record(m, BRTALLY_SNAP_WINDOW, &track->about, sizeof(track->about), NULL,
				0);
		bt_write_packets(m, track->trace, track->size);
	}
}

void bt_dumped_free(struct bt_dumped_recording *dumped)
{
	bt_recording_free(&dumped->recording);
	bt_counts_free(&dumped->counts);
	free(dumped->profile.ends);
	free(dumped->profile.symbols);
	free(dumped->profile.strings);
	free(dumped->numbers);
	free(dumped->touched);
	free(dumped->report_code);
}
