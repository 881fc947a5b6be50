/* SPDX-License-Identifier: GPL-2.0 */
/* The usage of user code, from the ring's intervals in a capture and the files' ELF symbols. */
#ifndef BRTALLY_ORDER_USER_H
#define BRTALLY_ORDER_USER_H

#include "capture/capture.h"
#include "lib/elf_functions.h"
#include "usage.h"

struct bt_user_file {
	const char *path;	/* where it was when it ran; the capture owns this */
	bool is_ambiguous;	/* different files ran from there */

	/* Once it is loaded. */
	struct bt_elf_functions functions;
	struct bt_usage usage;	/* its addresses are offsets in the file */
	u64 size;
	bool is_verified;	/* by build ID */
};

/* The files of user code that ran, by path, to free() once the loaded ones are unloaded. */
struct bt_user_file *bt_user_files(const struct bt_capture *capture, size_t *nr);

/*
 * Reads the symbols of @file from @copy. If that is NULL, it looks in the capture, or else where
 * the file ran; and then beside the capture. Returns NULL, or why it cannot, to free().
 */
char *bt_user_file_load(struct bt_user_file *file, const struct bt_capture *capture,
			const char *copy);
void bt_user_file_unload(struct bt_user_file *file);

/* The intervals since the last clear. All is 0 if the capture has none. */
struct bt_timeline {
	u64 nr_intervals;
	u64 missed;		/* of those; what ran in them shows in a later one */
	u64 nr_clears;
};

void bt_timeline_read(struct bt_timeline *timeline, const struct bt_capture *capture);

/* The least power of two of intervals for each bit, so that @max_bits, not 0, are enough. */
u64 bt_timeline_span(const struct bt_timeline *timeline, u32 max_bits);

/* Fills in the usage of the loaded ones among @files, which are in order, with @nr_bits. */
void bt_user_files_use(struct bt_user_file *files, size_t nr, const struct bt_capture *capture,
		       const struct bt_timeline *timeline, u32 nr_bits);

/* Prints a comment if intervals were missed. */
void bt_timeline_show(struct seq_file *m, const struct bt_timeline *timeline);

#endif
