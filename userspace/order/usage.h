/* SPDX-License-Identifier: GPL-2.0 */
/* In which intervals of one capture the code of a program, library, kernel or module ran. */
#ifndef BRTALLY_ORDER_USAGE_H
#define BRTALLY_ORDER_USAGE_H

#include "view/profile.h"

/* Bytes of one function that count as having run together. */
struct bt_piece {
	u64 address;		/* as its symbol's start counts */
	u32 size;		/* not 0 */
	u32 symbol;		/* BT_NO_SYMBOL for code without a name, which cannot move */
	u64 *bits;
};

/* Another name for the start of a function. */
struct bt_alias {
	char *name;
	u32 symbol;
};

/* Its owner frees @symbols and @strings, and bt_usage_free() the rest. */
struct bt_usage {
	const struct bt_symbol *symbols;	/* the first is BT_NO_SYMBOL */
	const char *strings;
	u32 nr_symbols;
	u32 nr_intervals;
	struct bt_piece *pieces;
	size_t nr_pieces;
	struct bt_alias *aliases;
	size_t nr_aliases;
};

/* Adds a piece whose bits are all 0. The result is good until the next call. */
struct bt_piece *bt_usage_add(struct bt_usage *usage, u32 symbol, u64 address, u32 size);

void bt_usage_free(struct bt_usage *usage);

#endif
