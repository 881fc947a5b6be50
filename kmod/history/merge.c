// SPDX-License-Identifier: GPL-2.0
/* The histories are a heap by the times of their present lines. */
#include <linux/minmax.h>
#include <linux/types.h>

#include "reader.h"

static bool is_earlier(const struct bt_history *a, const struct bt_history *b)
{
	u64 a_ns = bt_window_ns(a->window, a->line->tsc);
	u64 b_ns = bt_window_ns(b->window, b->line->tsc);

	return a_ns != b_ns ? a_ns < b_ns : a->window->cpu < b->window->cpu;
}

static void sift_down(struct bt_merge *merge, unsigned int at)
{
	struct bt_history **heap = merge->histories;

	for (unsigned int child; (child = 2 * at + 1) < merge->nr; at = child) {
		if (child + 1 < merge->nr && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], heap[at]))
			break;
		swap(heap[at], heap[child]);
	}
}

/* A history that has ended leaves the heap, but stays in the array. */
static void advance(struct bt_merge *merge, unsigned int at)
{
	if (bt_history_next(merge->histories[at]))
		return;
	merge->nr--;
	swap(merge->histories[at], merge->histories[merge->nr]);
}

void bt_merge_init(struct bt_merge *merge, struct bt_history **histories, unsigned int nr)
{
	*merge = (struct bt_merge){ .histories = histories, .nr = nr };
}

bool bt_merge_next(struct bt_merge *merge)
{
	if (!merge->started) {
		merge->started = true;
		for (unsigned int i = merge->nr; i--;)
			advance(merge, i);
		for (unsigned int i = merge->nr / 2; i--;)
			sift_down(merge, i);
	} else if (merge->nr) {
		advance(merge, 0);
		sift_down(merge, 0);
	}
	return merge->nr;
}
