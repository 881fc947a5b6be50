/* SPDX-License-Identifier: GPL-2.0 */
/* What each symbol of a profile is to the reader of a named view. */
#ifndef BRTALLY_VIEW_FUNCTION_H
#define BRTALLY_VIEW_FUNCTION_H

#include <linux/seq_file.h>
#include <linux/string.h>

#include "profile.h"

struct bt_function {
	const struct bt_symbol *symbol;
	const char *name, *module;
	/*
	 * The one that stands for this in the views: the function after padding,
	 * and one of all the copies of a module's function. NULL for a thunk and
	 * for brtally's own code.
	 */
	struct bt_function *shown_as;
	u32 rank;		/* in the order of names */
	bool is_padding;

	/* For the views to sum into. */
	u64 instructions;
	u64 arrivals;		/* calls and tail calls */
	u64 first_runs;		/* runs of the first instruction */
	u64 loops;		/* of those, after a jump from within */
	u64 listed;		/* the calls that the `calls` view has a row for */
};

/* If @name is that of the padding before a function, the length of its prefix; else 0. */
static inline size_t bt_padding_prefix(const char *name)
{
	return str_has_prefix(name, "__pfx_") ?: str_has_prefix(name, "__cfi_");
}

/* Whether the symbol is one of the kernel's retpolines or return thunks. */
bool bt_is_thunk(const char *name, const char *module);

static inline int bt_compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* Returns one for each symbol, for kvfree(); or NULL without memory. */
struct bt_function *bt_functions_build(const struct bt_profile *profile);

/* Prints "name [module]". */
void bt_function_show(struct seq_file *m, const struct bt_function *function);

/* Prints "name+0xoff/0xsize [module]", "path+0xoff", an address without a name, or "?" for none. */
void bt_site_show(struct seq_file *m, const struct bt_function *function, u64 offset);

#endif
