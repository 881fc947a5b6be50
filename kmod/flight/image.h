/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code and names that one recording's trace ran, by version of kernel text. What is
 * asked for once is copied from the journal, and stays when that has moved on. All calls
 * sleep, and may overlap.
 */
#ifndef BRTALLY_FLIGHT_IMAGE_H
#define BRTALLY_FLIGHT_IMAGE_H

#include <linux/mutex.h>
#include <linux/rbtree.h>

#include "text/lookup.h"
#include "view/profile.h"

/* Some code, or a symbol. It lasts as long as its image. */
struct bt_piece {
	struct rb_node node;
	u64 subtree_last;
	u64 since, until;	/* the versions that it is known to be in */
	struct bt_ksym symbol;	/* code has only a start and a size */
	u32 number;		/* of a symbol, from 1 */
	u32 next;		/* as in struct bt_symbol */
	char data[];		/* the code, or the strings */
};

struct bt_image {
	struct mutex mutex;	/* guards all of it */
	struct rb_root_cached code, symbols;
	struct bt_piece_block *blocks;
	u32 nr_symbols;
	size_t strings_size;
	size_t memory;
};

void bt_image_init(struct bt_image *image);
void bt_image_free(struct bt_image *image);

/* As bt_journal_read(). Code for which there is no memory is unreadable. */
size_t bt_image_read(struct bt_image *image, u64 version, u64 ip, u8 *buf, size_t size);

/* The symbol that holds @ip, or NULL. */
const struct bt_piece *bt_image_name(struct bt_image *image, u64 version, u64 ip);

/* As bt_symbols_of(). */
struct bt_ends bt_image_ends(struct bt_image *image, u64 version, const struct bt_record *record);

/* Gives @profile a copy of the symbols so far, by those numbers. Returns 0 or -ENOMEM. */
int bt_image_copy_symbols(struct bt_image *image, struct bt_profile *profile);

#endif
