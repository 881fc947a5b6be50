// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <stdlib.h>
#include <string.h>

#include "lib/program.h"
#include "pieces.h"
#include "view/function.h"

#define READ_STEP	128

static u64 last_byte(const struct bt_piece *piece)
{
	return piece->start + piece->size - 1;
}

static bool add(struct bt_pieces *pieces, struct bt_piece piece, char *data)
{
	if (!piece.size || last_byte(&piece) < piece.start) {
		free(data);
		return false;
	}
	piece.data = data;
	piece.order = pieces->nr;
	*bt_append(&pieces->of, &pieces->nr) = piece;
	return true;
}

bool bt_pieces_add_code(struct bt_pieces *pieces, struct bt_piece piece, const void *bytes)
{
	return add(pieces, piece,
		   bytes ? memcpy(bt_need(malloc(piece.size + 1UL)), bytes, piece.size) : NULL);
}

bool bt_pieces_add_name(struct bt_pieces *pieces, struct bt_piece piece, const char *name,
			const char *module)
{
	return add(pieces, piece,
		   piece.flags & BRTALLY_NAME_NONE ? NULL : bt_format("%s%c%s", name, 0, module));
}

const char *bt_piece_module(const struct bt_piece *piece)
{
	return piece->data + strlen(piece->data) + 1;
}

static int by_start(const void *left, const void *right)
{
	const struct bt_piece *a = left, *b = right;

	return bt_compare(a->start, b->start) ?: bt_compare(a->order, b->order);
}

/* Sorted pieces are an interval tree: the middle one is the root of the two halves. */
static u64 set_reach(struct bt_piece *tree, size_t nr)
{
	struct bt_piece *root = &tree[nr / 2];
	u64 left, right;

	if (!nr)
		return 0;
	left = set_reach(tree, nr / 2);
	right = set_reach(root + 1, (nr - 1) / 2);
	root->reach = max(last_byte(root), max(left, right));
	return root->reach;
}

void bt_pieces_seal(struct bt_pieces *pieces)
{
	if (!pieces->nr)
		return;
	qsort(pieces->of, pieces->nr, sizeof(*pieces->of), by_start);
	set_reach(pieces->of, pieces->nr);
}

void bt_pieces_free(struct bt_pieces *pieces)
{
	for (size_t i = 0; i < pieces->nr; i++)
		free(pieces->of[i].data);
	free(pieces->of);
}

static bool is_better(const struct bt_piece *piece, const struct bt_piece *other)
{
	return !other || (bt_compare(piece->versions.last, other->versions.last) ?:
			  bt_compare(piece->order, other->order)) < 0;
}

/* Finds the piece for each byte from @first to @last. @found starts zeroed. */
static void find_each(const struct bt_piece *tree, size_t nr, u64 version, u64 first, u64 last,
		      const struct bt_piece **found)
{
	const struct bt_piece *root = nr ? &tree[nr / 2] : NULL;

	if (!root || root->reach < first)
		return;
	find_each(tree, nr / 2, version, first, last, found);
	if (root->start > last)
		return;
	if (version >= root->versions.first && version <= root->versions.last &&
	    last_byte(root) >= first) {
		for (u64 at = max(first, root->start) - first;
		     at <= min(last, last_byte(root)) - first; at++)
			if (is_better(root, found[at]))
				found[at] = root;
	}
	find_each(root + 1, (nr - 1) / 2, version, first, last, found);
}

const struct bt_piece *bt_pieces_find(const struct bt_pieces *pieces, u64 version, u64 ip)
{
	const struct bt_piece *found = NULL;

	find_each(pieces->of, pieces->nr, version, ip, ip, &found);
	return found;
}

size_t bt_pieces_read(const struct bt_pieces *pieces, u64 version, u64 ip, u8 *buf, size_t size,
		      size_t filled)
{
	size_t done = 0;

	size = min_t(u64, size, UINT64_MAX - ip);
	while (done < size) {
		size_t part = min_t(size_t, size - done, READ_STEP);
		const struct bt_piece *found[READ_STEP] = {};

		find_each(pieces->of, pieces->nr, version, ip + done, ip + done + part - 1, found);
		for (size_t i = 0; i < part; i++, done++) {
			if (found[i] ? !found[i]->data : done >= filled)
				return done;
			if (found[i])
				buf[done] = found[i]->data[ip + done - found[i]->start];
		}
	}
	return done;
}
