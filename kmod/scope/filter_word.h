/* SPDX-License-Identifier: GPL-2.0 */
/* One word of a list of code: [!]NAME, [!][NAME]:mod:MODULE or [!]FIRST-LAST. */
#ifndef BRTALLY_SCOPE_FILTER_WORD_H
#define BRTALLY_SCOPE_FILTER_WORD_H

#include <linux/range.h>
#include <linux/types.h>

/* With neither @name nor @module, it is @range. Both may be globs. */
struct bt_word {
	const char *name;	/* NULL for all of @module */
	const char *module;	/* NULL for code anywhere */
	struct range range;
	bool exclude;
};

/*
 * Cuts @text up, and points @word into it. Addresses must be canonical for
 * @address_bits. Returns NULL, or a predicate that says what is wrong.
 */
const char *bt_word_parse(struct bt_word *word, char *text, u8 address_bits);

bool bt_is_glob(const char *name);

#endif
