// SPDX-License-Identifier: GPL-2.0
/*
 * After each line, two rules rewrite the end of the queue for as long as one fits:
 *
 *   BODY BODY		->  BODY loop(2)
 *   BODY loop(n) BODY	->  BODY loop(n + 1)
 */
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/types.h>

#include "decode/index.h"
#include "fold.h"

#define AT(nr)	((nr) % BT_FOLD_SIZE)

static_assert(2 * BT_MAX_BODY + 1 + BT_FOLD_ROOM <= BT_FOLD_SIZE && BT_MAX_BODY <= U8_MAX);

static void append(struct bt_fold *fold, const struct bt_line *line)
{
	size_t at = AT(fold->end++);

	fold->lines[at] = *line;
	fold->hashes[at] = bt_hash(line->from + line->type, line->to + line->depth);
	fold->bodies[at] = line->type == BT_LINE_LOOP ? line->from : 0;
}

static bool same_line(const struct bt_line *a, const struct bt_line *b)
{
	return a->from == b->from && a->to == b->to && a->type == b->type &&
	       a->depth == b->depth && a->context == b->context && a->version == b->version;
}

/* Whether the last @size lines are those @distance before, and hold only whole loops. */
static bool repeats(const struct bt_fold *fold, size_t size, size_t distance)
{
	u64 nr = fold->end;

	if (size + distance > fold->end - max(fold->first, fold->settled))
		return false;
	while (size--) {
		nr--;
		if (fold->bodies[AT(nr)] > size ||
		    !same_line(&fold->lines[AT(nr)], &fold->lines[AT(nr - distance)]))
			return false;
	}
	return true;
}

/* The last @size lines are the body's turn number @turns. @nr_dropped lines go. */
static void close_turn(struct bt_fold *fold, size_t size, u64 turns, size_t nr_dropped)
{
	struct bt_line loop = fold->lines[AT(fold->end - 1)];

	for (size_t i = 1; i <= size; i++)
		loop.depth = min(loop.depth, fold->lines[AT(fold->end - i)].depth);
	loop.type = BT_LINE_LOOP;
	loop.from = size;
	loop.to = turns;
	loop.to_function = false;
	fold->end -= nr_dropped;
	append(fold, &loop);
}

static bool rewrite(struct bt_fold *fold)
{
	u64 last = fold->end - 1;
	size_t limit = min_t(u64, BT_MAX_BODY, last - max(fold->first, fold->settled));
	u32 hash = fold->hashes[AT(last)];

	for (size_t size = 1; size <= limit; size++) {
		size_t before = AT(last - size);

		if (fold->bodies[before] == size && repeats(fold, size, size + 1)) {
			close_turn(fold, size, fold->lines[before].to + 1, size + 1);
			return true;
		}
		if (fold->hashes[before] == hash && repeats(fold, size, size)) {
			close_turn(fold, size, 2, size);
			return true;
		}
	}
	return false;
}

void bt_fold_add(struct bt_fold *fold, const struct bt_line *line)
{
	append(fold, line);
	if (line->type > BT_LINE_LOOP) {
		bt_fold_end(fold);
		return;
	}
	while (rewrite(fold))
		;
}

const struct bt_line *bt_fold_take(struct bt_fold *fold)
{
	if (fold->first >= fold->settled && fold->end - fold->first <= BT_FOLD_SIZE - BT_FOLD_ROOM)
		return NULL;
	return &fold->lines[AT(fold->first++)];
}
