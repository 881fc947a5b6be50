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

void bt_pieces_seal(struct bt_pieces *pieces)
{
	u64 reach = 0;

	if (pieces->nr)
		qsort(pieces->of, pieces->nr, sizeof(*pieces->of), by_start);
	for (size_t i = 0; i < pieces->nr; i++) {
		reach = max(reach, last_byte(&pieces->of[i]));
		pieces->of[i].reach = reach;
	}
}

void bt_pieces_free(struct bt_pieces *pieces)
{
	for (size_t i = 0; i < pieces->nr; i++)
		free(pieces->of[i].data);
	free(pieces->of);
}

static size_t nr_starting_by(const struct bt_pieces *pieces, u64 ip)
{
	size_t low = 0, high = pieces->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (pieces->of[middle].start <= ip)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_better(const struct bt_piece *piece, const struct bt_piece *other)
{
	return !other || (bt_compare(piece->versions.last, other->versions.last) ?:
			  bt_compare(piece->order, other->order)) < 0;
}

/* Finds the piece for each byte from @first to @last. @found starts zeroed. */
static void find_each(const struct bt_pieces *pieces, u64 version, u64 first, u64 last,
		      const struct bt_piece **found)
{
	for (size_t i = nr_starting_by(pieces, last); i-- && pieces->of[i].reach >= first;) {
		const struct bt_piece *piece = &pieces->of[i];

		if (version < piece->versions.first || version > piece->versions.last ||
		    last_byte(piece) < first)
			continue;
		for (u64 at = max(first, piece->start) - first;
		     at <= min(last, last_byte(piece)) - first; at++)
			if (is_better(piece, found[at]))
				found[at] = piece;
	}
}

const struct bt_piece *bt_pieces_find(const struct bt_pieces *pieces, u64 version, u64 ip)
{
	const struct bt_piece *found = NULL;

	find_each(pieces, version, ip, ip, &found);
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

		find_each(pieces, version, ip + done, ip + done + part - 1, found);
		for (size_t i = 0; i < part; i++, done++) {
			if (found[i] ? !found[i]->data : done >= filled)
				return done;
			if (found[i])
				buf[done] = found[i]->data[ip + done - found[i]->start];
		}
	}
	return done;
}
