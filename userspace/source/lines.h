/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the sites of a capture to lines of source; docs/reference/source.md tells where debug
 * information is looked for. Nothing is read before it is needed.
 *
 *	struct bt_lines *lines = bt_lines_open(&capture, &options);
 *	const struct bt_place *place = bt_lines_find(lines, row->function, row->offset);
 *
 *	if (place)
 *		bt_place_show(m, place);
 */
#ifndef BRTALLY_SOURCE_LINES_H
#define BRTALLY_SOURCE_LINES_H

#include <getopt.h>

#include "capture/capture.h"
#include "places.h"
#include "view/function.h"

/* The part of a usage text for the options below. */
#define BT_LINES_USAGE									\
	"Debug information is found by build ID. For what is not in the usual places:\n"	\
	"  --vmlinux FILE   the kernel\n"						\
	"  --module FILE    a module, such as foo.ko\n"					\
	"  --symbols FILE   a program or library, unstripped\n"				\
	"  --debug-dir DIR  a folder like /usr/lib/debug\n"				\
	"  --source DIR     a source tree; or OLD=NEW for one that has moved\n"

struct bt_paths {
	const char **of;
	size_t nr;
};

/* Zeroed, it has none. */
struct bt_lines_options {
	const char *vmlinux;
	struct bt_paths modules, symbols, debug_dirs, sources;
};

/* For getopt_long(): @own, up to its zeroed end, and those options. To free(). */
struct option *bt_lines_long_options(const struct option *own);

/* Takes what getopt_long() returned, and optarg. Returns false for another option. */
bool bt_lines_option(struct bt_lines_options *options, int option, const char *argument);

/*
 * Both, for a command whose only short option is -h: returns the next of @own, or -1 at the end.
 * Dies if an option is bad.
 */
int bt_lines_getopt(int argc, char **argv, const struct option *own,
		    struct bt_lines_options *options);
void bt_lines_options_free(struct bt_lines_options *options);

struct bt_lines;

/* Dies if a file in @options is of another build. Both arguments must outlive the result. */
struct bt_lines *bt_lines_open(const struct bt_capture *capture,
			       const struct bt_lines_options *options);
void bt_lines_close(struct bt_lines *lines);

/*
 * The innermost place of a site; bt_place_caller() goes outward. Of @function, only the
 * name, the module and the symbol are read. The result lasts until bt_lines_close().
 *
 * Returns NULL if it is not known. For each kernel, module or file that lacks debug
 * information, standard error tells once what to install.
 */
const struct bt_place *bt_lines_find(struct bt_lines *lines, const struct bt_function *function,
				     u64 offset);

/* The source of that line, with its indent; NULL if the file is not to be found. */
const char *bt_lines_text(struct bt_lines *lines, const struct bt_place *place);

/* Prints its name, with escapes. */
void bt_routine_show(struct seq_file *m, const struct bt_routine *routine);

/* Prints "fs/open.c:31", or such as "err.h:41 (IS_ERR) inlined at fs/open.c:31". */
void bt_place_show(struct seq_file *m, const struct bt_place *place);

#endif
