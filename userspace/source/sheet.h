/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of a function by line of source; docs/reference/source.md has the rules. */
#ifndef BRTALLY_SOURCE_SHEET_H
#define BRTALLY_SOURCE_SHEET_H

#include "book.h"

/* A function together with its cold part. */
struct bt_sheet {
	struct bt_account **accounts;		/* its entry's is the first; none if it never ran */
	size_t nr_accounts;
	u64 instructions;

	/* These are NULL without debug information. */
	struct bt_origin *origin;
	const struct bt_label *label;
	const struct bt_place *start;		/* its routine is the function, or NULL */
};

struct bt_sheets {
	struct bt_sheet *of;			/* most instructions first */
	size_t nr;
	struct bt_account **accounts;
};

/*
 * Locates @nr accounts and groups them. If @with_idle, each function that never ran gets a
 * sheet too, if other code of its origin did, or that was named on the command line.
 */
void bt_sheets_make(struct bt_sheets *sheets, const struct bt_book *book,
		    struct bt_account *const *accounts, size_t nr, bool with_idle);
void bt_sheets_free(struct bt_sheets *sheets);

/* A line; or, if it has a @callee, one inlined call on the line that comes before it. */
struct bt_line_count {
	struct bt_place place;
	const struct bt_routine *callee;
	u64 count;

	/* While the page is filled, it stands for the part in one block of flow.h. */
	u32 block;
	bool is_entry;
	u64 branches;		/* that ran in it */
};

/* A conditional branch. */
struct bt_fork {
	u64 address;
	const struct bt_place *place;		/* or NULL */
	const struct bt_row *row;		/* NULL if it never ran */
};

/* What a sheet holds. It starts zeroed, and may be filled again and again. */
struct bt_page {
	struct bt_line_count *lines;		/* by bt_place_compare() */
	size_t nr_lines;
	struct bt_fork *forks;			/* likewise, and then by address */
	size_t nr_forks;

	size_t *call_of;			/* by routine: a hint of where @lines has it */
	size_t nr_routines;
};

/* @sheet must have a start. Branches that never ran are listed only if @with_idle. */
void bt_page_fill(struct bt_page *page, const struct bt_sheet *sheet, bool with_idle);
void bt_page_free(struct bt_page *page);

/* The *@nr branches of @place, which may be NULL. Returns NULL if there is none. */
const struct bt_fork *bt_page_forks(const struct bt_page *page, const struct bt_place *place,
				    size_t *nr);

/* By routine, by file with the routine's own first, and by line. NULL comes last. */
int bt_place_compare(const struct bt_place *a, const struct bt_place *b);

/* The first key of that order. */
static inline size_t bt_routine_key(const struct bt_routine *routine)
{
	return routine ? routine->number + 1 : 0;
}

#endif
