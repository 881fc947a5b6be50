/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of functions as plain text, so that they can be read out of a crash dump. */
#ifndef BRTALLY_HISTORY_PATTERNS_H
#define BRTALLY_HISTORY_PATTERNS_H

#include <linux/string.h>
#include <linux/types.h>

/* Spaces part the @patterns, which may be NULL. A '*' at the end of one stands for anything. */
static inline bool bt_patterns_match(const char *patterns, const char *name)
{
	while (patterns) {
		size_t i = 0;

		while (name[i] && name[i] == patterns[i])
			i++;
		if (patterns[i] == '*' || (!name[i] && (!patterns[i] || patterns[i] == ' ')))
			return true;
		patterns = strchr(patterns + i, ' ');
		patterns = patterns ? patterns + 1 : NULL;
	}
	return false;
}

#endif
