/* SPDX-License-Identifier: GPL-2.0 */
/* Values as people type them. Blanks, line ends and commas around a value are ignored. */
#ifndef BRTALLY_FS_PARSE_H
#define BRTALLY_FS_PARSE_H

#include <linux/types.h>

/* Cuts @text down to its value. */
char *bt_parse_trim(char *text);

/* Where the first word of a list starts; "" if it has none. */
char *bt_parse_skip(char *text);

/*
 * Cuts the next word out of a list and moves *@rest past it, or returns NULL at the
 * end. A word that starts with # begins a comment, up to the end of its line.
 */
char *bt_parse_word(char **rest);

/* The word or comment at the end of @text that more text could continue; perhaps "". */
char *bt_parse_unfinished(char *text);

/* 1, on, yes, y or true, or their opposites, in any case. Returns 0 or -EINVAL. */
int bt_parse_switch(const char *text, bool *value);

/* Decimal, even with leading zeroes, or hex after 0x. Returns 0, -EINVAL or -ERANGE. */
int bt_parse_number(const char *text, u64 *value);

#endif
