/* SPDX-License-Identifier: GPL-2.0 */
/* The names of code, which make counts a profile. A zeroed table is empty. */
#ifndef BRTALLY_LIB_SYMBOLS_H
#define BRTALLY_LIB_SYMBOLS_H

#include "decode/tally.h"
#include "trace.h"
#include "view/profile.h"

struct bt_symbols {
	struct bt_name *names;
	size_t nr;
	char *strings;
	size_t strings_size;
	u32 module;		/* the string that the latest name had for it */
};

/*
 * Adds the symbols of an ELF file, or of a list such as kallsyms or System.map, each
 * @shift higher than it says. Dies if there is none.
 */
void bt_symbols_load(struct bt_symbols *symbols, const char *path, u64 shift);

/* Adds those that came with @trace, for the code that was read. */
void bt_symbols_load_trace(struct bt_symbols *symbols, const struct bt_trace *trace);

/* Empties @symbols into @profile, which has the records of @counts without a copy. */
void bt_profile_build(struct bt_profile *profile, struct bt_symbols *symbols,
		      const struct bt_tally *counts);
void bt_profile_free(struct bt_profile *profile);

#endif
