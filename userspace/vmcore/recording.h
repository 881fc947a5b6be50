/* SPDX-License-Identifier: GPL-2.0 */
/* A flight recording from a crash dump, on its way into a snapshot. */
#ifndef BRTALLY_VMCORE_RECORDING_H
#define BRTALLY_VMCORE_RECORDING_H

#include "capture/flight.h"
#include "decode/tally.h"
#include "text.h"
#include "view/profile.h"

struct bt_dumped_recording {
	struct bt_recording recording;	/* without code and names */
	char *report_code;
	struct bt_dump *dump;
	const struct bt_text *text;

	/* What decoding it gave. */
	u8 *touched;			/* a flag for each step of code that it needs */
	struct bt_tally counts;
	u64 loss[BT_NR_LOSSES];
	struct bt_profile profile;	/* has the records of @counts */
	u32 *numbers;			/* in @profile, of each of the names of @text */
	size_t nr_symbols, strings_size;
};

/* Returns how many there are, oldest first, or dies. The array is to free(). */
size_t bt_dumped_read_all(struct bt_dump *dump, struct bt_dumped_recording **recordings);

/* @text is sealed, and must last. */
void bt_dumped_decode(struct bt_dumped_recording *dumped, const struct bt_text *text);

/* Writes a decoded recording, with only the code and the names that it needs. */
void bt_dumped_write(struct seq_file *m, const struct bt_dumped_recording *dumped);

/* Of a decoded recording. */
void bt_dumped_free(struct bt_dumped_recording *dumped);

#endif
