/* SPDX-License-Identifier: GPL-2.0 */
/* Counts by source file, summed over all copies of each line. */
#ifndef BRTALLY_EXPORT_COVERAGE_H
#define BRTALLY_EXPORT_COVERAGE_H

#include "source/book.h"

struct bt_covered_line {
	u32 line;
	u64 count;
};

struct bt_covered_branch {
	u32 line;
	u32 origin;
	u64 address;
	const struct bt_row *row;	/* NULL if it never ran */
};

struct bt_covered_function {
	u32 line;
	const char *name;
	u64 calls;
};

/* Functions are by name, and the others by line. */
struct bt_covered_file {
	struct bt_text *text;
	const char *path;		/* as bt_text_path() has it */
	struct bt_covered_line *lines;
	size_t nr_lines;
	struct bt_covered_branch *branches;
	size_t nr_branches;
	struct bt_covered_function *functions;
	size_t nr_functions;
};

struct bt_coverage {
	struct bt_covered_file *files;	/* by path */
	size_t nr_files;
	u64 unplaced;			/* instructions of functions that have no lines */
};

/* Functions and branches that never ran are there only if @with_idle. */
void bt_coverage_make(struct bt_coverage *coverage, const struct bt_book *book, bool with_idle);
void bt_coverage_free(struct bt_coverage *coverage);

#endif
