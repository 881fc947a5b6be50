/* SPDX-License-Identifier: GPL-2.0 */
/* The names of a crashed kernel's code, and the past of both. */
#ifndef BRTALLY_VMCORE_TEXT_H
#define BRTALLY_VMCORE_TEXT_H

#include "capture/pieces.h"
#include "dump.h"

/* With its NUL, in any kernel. */
#define BT_MAX_NAME	512

struct bt_dumped_module {
	char *name;
	char *build_id;		/* in hex, or empty */
};

/* A zeroed one is empty. */
struct bt_text {
	struct bt_pieces changes;	/* code that differs from what the dump holds */
	struct bt_pieces names;
	u64 oldest_version;

	u64 start;			/* of the kernel's own */
	u64 bpf_list;			/* its head, or 0 if that has no symbol */
	struct bt_dumped_module *modules;
	size_t nr_modules;
};

/* These add to @text, or die. The second needs the first. */
void bt_text_load_kallsyms(struct bt_text *text, struct bt_dump *dump);
void bt_text_load_modules(struct bt_text *text, struct bt_dump *dump);
void bt_text_load_journal(struct bt_text *text, struct bt_dump *dump);

/* Names [@start, @end) as it was at the crash, unless that is no place for code. */
static inline void bt_text_name(struct bt_text *text, u64 start, u64 end, const char *name,
				const char *module)
{
	const struct bt_piece piece = { start, { 0, UINT64_MAX }, end - start };

	if (start >= BT_TEXT_START && end > start)
		bt_pieces_add_name(&text->names, piece, name, module);
}

#endif
