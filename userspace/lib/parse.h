/* SPDX-License-Identifier: GPL-2.0 */
/* Text files, as people type them. */
#ifndef BRTALLY_LIB_PARSE_H
#define BRTALLY_LIB_PARSE_H

#include "trace.h"

/*
 * Reads a number in @base, or in hex after "0x", and moves *@text past it.
 * Returns false if there is none, or if it needs more than 64 bits.
 */
bool bt_parse_number(const char **text, int base, u64 *value);

/* The argument @text of @option. Dies unless it is a number from @least up. */
u64 bt_parse_count(const char *option, const char *text, u64 least);

/* Applies one line to @ctx. Returns NULL, or what is wrong with the line. */
typedef const char *(*bt_line_parser)(void *ctx, const char *line);

/* For these, @ctx is a struct bt_trace. */
const char *bt_parse_filter(void *ctx, const char *line);
const char *bt_parse_cpu(void *ctx, const char *line);

/*
 * Gives @parser each line that is not blank, less any comment. Overwrites @text,
 * whose @size bytes a NUL must follow. Returns NULL, or what is wrong with line
 * *@number.
 */
const char *bt_parse_lines(void *ctx, char *text, size_t size, bt_line_parser parser,
			   unsigned int *number);

/* The same for a file of at most @limit bytes. Dies, naming the line, if one is wrong. */
void bt_parse_file(void *ctx, const char *path, size_t limit, bt_line_parser parser);

#endif
