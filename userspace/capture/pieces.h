/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code or names, by address and by version of kernel text. Where several pieces hold an
 * address, the one whose versions end first is right; of those, the one that was added first.
 */
#ifndef BRTALLY_CAPTURE_PIECES_H
#define BRTALLY_CAPTURE_PIECES_H

#include <brtally_snapshot.h>

struct bt_piece {
	u64 start;
	struct brtally_versions versions;
	u32 size;
	u32 flags;		/* BRTALLY_NAME_* */
	char *data;		/* the code, or a name and a module; NULL if that is not known */

	size_t order;		/* of adding */
	u64 reach;		/* the last byte of any piece in its subtree */
};

/* A zeroed set is empty. */
struct bt_pieces {
	struct bt_piece *of;
	size_t nr;
};

/* These copy the data. They add nothing, and return false, if the range is empty or wraps. */
bool bt_pieces_add_code(struct bt_pieces *pieces, struct bt_piece piece, const void *bytes);
bool bt_pieces_add_name(struct bt_pieces *pieces, struct bt_piece piece, const char *name,
			const char *module);

/* Call this between adding and looking up. */
void bt_pieces_seal(struct bt_pieces *pieces);
void bt_pieces_free(struct bt_pieces *pieces);

/* The piece that is right for @ip, or NULL. */
const struct bt_piece *bt_pieces_find(const struct bt_pieces *pieces, u64 version, u64 ip);

/*
 * Copies up to @size bytes of code, and returns how many are known. The first @filled
 * bytes of @buf are the code where there is no piece.
 */
size_t bt_pieces_read(const struct bt_pieces *pieces, u64 version, u64 ip, u8 *buf, size_t size,
		      size_t filled);

/* Of a name. */
const char *bt_piece_module(const struct bt_piece *piece);

#endif
