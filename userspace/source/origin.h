/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a capture's code came from: what lines.h is made of. */
#ifndef BRTALLY_SOURCE_ORIGIN_H
#define BRTALLY_SOURCE_ORIGIN_H

#include "binary.h"
#include "lines.h"

/* The kernel, a module, or a file of user code. */
struct bt_origin {
	struct bt_object object;	/* it owns only the name; the kernel's is its release */
	size_t number;			/* from 0 */
	bool is_given;			/* on the command line */
	bool is_ambiguous;		/* different files ran from its path */
	bool was_sought, was_told;

	/* Each is NULL if it was not found. */
	struct bt_binary *binary;	/* has the labels, and the DWARF if there is any */
	struct bt_binary *code;		/* the same, but for a stripped file of user code */
	struct bt_places *places;

	char *other_build;		/* a file that was passed over */
	u64 slide;			/* of a kernel, by KASLR */
	bool has_slide;

	/* From the capture's profile. */
	const struct bt_symbol **symbols;
	size_t nr_symbols;
};

struct bt_lines {
	const struct bt_capture *capture;
	const struct bt_lines_options *options;
	struct bt_texts texts;
	void *tree;
	struct bt_origin **origins;
	size_t nr_origins;
	struct bt_paths module_files;	/* all that are installed, once they are listed */
	bool has_listed;
};

/* The origin of @function, whose files have been sought; NULL for code that no file has. */
struct bt_origin *bt_origin_of(struct bt_lines *lines, const struct bt_function *function);

/* Where @origin's binary has the byte at @offset in @function; false if nowhere. */
bool bt_origin_locate(struct bt_origin *origin, const struct bt_function *function, u64 offset,
		      u64 *address);

/* If @origin has no debug information, says so once, and what to do. */
void bt_origin_tell(const struct bt_lines *lines, struct bt_origin *origin);

/*
 * Takes over the opened @binary for @origin, if it adds something. Returns NULL, or why it
 * is of another build, to free().
 */
char *bt_origin_offer(struct bt_lines *lines, struct bt_origin *origin, struct bt_binary *binary);

/* Offers @origin the files in the usual places. */
void bt_origin_seek(struct bt_lines *lines, struct bt_origin *origin);

/* The name of the module in a file such as "fs/dm-crypt.ko.xz", to free(). */
char *bt_module_name_of(const char *path);

#endif
