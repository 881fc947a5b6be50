/* SPDX-License-Identifier: GPL-2.0 */
/* Counts together with the names of their code: all that a view is made from. */
#ifndef BRTALLY_VIEW_PROFILE_H
#define BRTALLY_VIEW_PROFILE_H

#include <linux/bitops.h>
#include <linux/types.h>

#include "decode/record.h"

/* The symbol of code without a name. It starts at 0, so an offset is an address. */
#define BT_NO_SYMBOL	0

struct bt_symbol {
	u64 start;
	u32 size;
	u32 next;	/* the symbol that follows it, where execution falls into that */
	u32 name;	/* these are offsets into the strings */
	u32 module;	/* "" for the kernel itself */
	/*
	 * A mapped file of user code. @name is its path, @start is where its offset 0
	 * would be, and @size is no length but tells apart files with one path.
	 */
	bool is_file;
};

/* The symbols of a record's ends. A run's are those of its first and last bytes. */
struct bt_ends {
	u32 from, to;
};

struct bt_profile {
	struct bt_record *records;
	struct bt_ends *ends;		/* one for each record */
	struct bt_symbol *symbols;
	char *strings;
	u32 nr_records;
	u32 nr_symbols;
};

/* Whether `edges` has it. */
static inline bool bt_is_edge(const struct bt_record *record)
{
	return (record->kind & BT_KIND_MASK) <= BT_LAST_EDGE && !(record->kind & BT_FROM_OUTSIDE);
}

static inline bool bt_is_run(const struct bt_record *record)
{
	return (record->kind & BT_KIND_MASK) >= BT_RUN;
}

/* The address of the far end of a record. */
static inline u64 bt_far_end(const struct bt_record *record)
{
	return bt_is_run(record) ? record->from + fls64(record->to) - 1 : record->to;
}

/* Which of a run's instructions start where: bit n is for @from + n. */
static inline u64 bt_run_starts(const struct bt_record *run)
{
	return (run->to & ~(1ULL << (fls64(run->to) - 1))) << 1 | 1;
}

#endif
