/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a trace ran through, by address. A zeroed image is empty. */
#ifndef BRTALLY_LIB_IMAGE_H
#define BRTALLY_LIB_IMAGE_H

#include <linux/types.h>

#include "file.h"

struct bt_segment {
	u64 address;
	size_t size;
	const u8 *bytes;		/* NULL if the code is missing */
	char *name;
	const char *lack;		/* why it is missing */
	const struct bt_file *file;	/* if the bytes lie in a mapped one; else they are a copy */
	u64 offset;			/* of @address in the file that @name stands for */
	bool wanted;			/* by a reader */
};

struct bt_image {
	struct bt_segment *segments;
	size_t nr;
	/* Where segments overlap and differ. There is no telling which one ran. */
	struct bt_segment *clashes;
	size_t nr_clashes;
};

/* Adds a copy of all of the file at @path. */
void bt_image_load(struct bt_image *image, const char *path, u64 address);

/* Adds @segment, with a copy of its name. If it has a file, it ends where that does. */
void bt_image_add(struct bt_image *image, struct bt_segment segment);

/* Dies if segments overlap. */
void bt_image_refuse_overlaps(struct bt_image *image);

/* Call this between adding and reading. It trims the segments so that none overlap. */
void bt_image_seal(struct bt_image *image);

/* Copies up to @size bytes, across adjacent segments, and returns how many. */
size_t bt_image_read(const struct bt_image *image, u64 address, u8 *buf, size_t size);

/* The segment at @address, or NULL. */
struct bt_segment *bt_image_find(const struct bt_image *image, u64 address);

/* Prints a comment to standard error for each piece of missing code that was wanted. */
void bt_image_report(const struct bt_image *image);

/* A @copy to read in another thread, which has marks of its own for what was wanted. */
void bt_image_borrow(struct bt_image *copy, const struct bt_image *image);
void bt_image_give_back(struct bt_image *copy);

/* The first marks in @image what was wanted of @copy; the second tells if that adds nothing. */
void bt_image_add_wants(const struct bt_image *image, const struct bt_image *copy);
bool bt_image_wants_all(const struct bt_image *image, const struct bt_image *copy);

void bt_image_free(struct bt_image *image);

#endif
