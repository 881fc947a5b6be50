/* SPDX-License-Identifier: GPL-2.0 */
/* The text that `brtally annotate` prints. */
#ifndef BRTALLY_SOURCE_ANNOTATOR_H
#define BRTALLY_SOURCE_ANNOTATOR_H

#include "sheet.h"

/* With only @lines and @m set, it is new. */
struct bt_annotator {
	struct bt_lines *lines;
	struct seq_file *m;
	struct bt_page page;
	const struct bt_text *missing;	/* the first source file that was not found */
};

/* By line, or without debug information by offset. */
void bt_annotate_sheet(struct bt_annotator *annotator, const struct bt_sheet *sheet);

/*
 * Only the inlined copies that ran of the functions for which @is_wanted holds. Returns how
 * many there are. It prints nothing if the annotator has no @m.
 */
size_t bt_annotate_inlined(struct bt_annotator *annotator, const struct bt_sheet *sheet,
			   bool (*is_wanted)(const void *ctx, const char *name), const void *ctx);

#endif
