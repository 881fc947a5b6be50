/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of addresses. A zeroed one is empty. */
#ifndef BRTALLY_SCOPE_FILTER_SET_H
#define BRTALLY_SCOPE_FILTER_SET_H

#include <linux/range.h>
#include <linux/types.h>

#include "decode/record.h"

/* It is settled if its ranges are in order, and none overlaps or touches another. */
struct bt_set {
	struct range *ranges;
	size_t nr, room;
};

typedef void bt_record_sink_t(void *ctx, const struct bt_record *record);

/* Leaves the set unsettled. Returns 0 or -ENOMEM. */
int bt_set_add(struct bt_set *set, u64 first, u64 last);
void bt_set_settle(struct bt_set *set);
void bt_set_free(struct bt_set *set);

/* The rest take settled sets, and leave them so. */

/* Returns 0, or -ENOMEM and changes nothing. */
int bt_set_subtract(struct bt_set *set, const struct bt_set *other);

/*
 * Adds to a set whose memory is the caller's, and keeps it below its room, which
 * is at least 2, by filling the smallest gap.
 */
void bt_set_cover(struct bt_set *set, u64 first, u64 last);

bool bt_set_has(const struct bt_set *set, u64 addr);

/* Gives @sink the instructions of @run that start in @set, as runs. */
void bt_set_clip(const struct bt_set *set, const struct bt_record *run, bt_record_sink_t *sink,
		 void *ctx);

#endif
