// SPDX-License-Identifier: GPL-2.0
/* The module's journal, as pieces that hold up to the version at which each was replaced. */
#include <linux/limits.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/program.h"
#include "text.h"

#define MAX_CHANGES	(16 * SZ_1M)

static const char what[] = "the journal of kernel text";

/* @data has room for any length, and for the NULs of two strings. */
static void load_change(struct bt_text *text, struct bt_dump *dump,
			const struct brtally_change *change, char *data)
{
	const struct brtally_crash_journal *journal = &dump->module.journal;
	struct bt_piece piece = { change->addr, { 0, change->version }, change->size };
	u64 address = journal->data + change->data % journal->data_size;
	size_t length = bt_dump_try_read(dump, address, data, change->length);

	if (change->kind > BRTALLY_NAMED)
		bt_dump_corrupted(dump, what);
	if (change->addr < BT_TEXT_START)
		return;
	if (change->kind == BRTALLY_NAMED) {
		memset(data + length, 0, 2);
		if (length == change->length)
			bt_pieces_add_name(&text->names, piece, data, data + strlen(data) + 1);
		return;
	}
	bt_pieces_add_code(&text->changes, piece, length == change->size ? data : NULL);
	piece.flags = BRTALLY_NAME_NONE;
	if (change->kind == BRTALLY_VANISHED)
		bt_pieces_add_name(&text->names, piece, "", "");
}

void bt_text_load_journal(struct bt_text *text, struct bt_dump *dump)
{
	const struct brtally_crash_journal *journal = &dump->module.journal;
	u64 head = bt_dump_number(dump, journal->head, sizeof(u64), what);
	u64 tail = bt_dump_number(dump, journal->tail, sizeof(u64), what);
	struct brtally_change change;
	char *data;

	text->oldest_version = UINT64_MAX;
	if (!bt_dump_number(dump, journal->is_kept, sizeof(u8), what))
		return;
	text->oldest_version = bt_dump_number(dump, journal->oldest, sizeof(u64), what);
	if (!journal->nr_changes || journal->nr_changes > MAX_CHANGES || !journal->data_size ||
	    head - tail > journal->nr_changes || journal->change_size < sizeof(change))
		bt_dump_corrupted(dump, what);

	data = bt_need(malloc(UINT16_MAX + 2));
	for (; tail != head; tail++) {
		u64 offset = tail % journal->nr_changes * journal->change_size;

		bt_dump_read(dump, journal->changes + offset, &change, sizeof(change), what);
		load_change(text, dump, &change, data);
	}
	free(data);
}
