/* SPDX-License-Identifier: GPL-2.0 */
/* Puts code in an order in which what runs in the same intervals shares pages. */
#ifndef BRTALLY_ORDER_ARRANGE_H
#define BRTALLY_ORDER_ARRANGE_H

#include <linux/types.h>

#define BT_PAGE_SIZE	4096ULL

/* Code that moves as a whole. */
struct bt_item {
	const u64 *bits;
	u64 size;
	size_t id;		/* the caller's; items with equal bits end up in its order */
};

/*
 * Sorts @items, whose bit strings have @words words. The result does not depend on the
 * order that they came in. Time grows as @words * @nr * log(@nr).
 */
void bt_arrange(struct bt_item *items, size_t nr, size_t words);

#endif
