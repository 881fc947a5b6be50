/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table of fixed size that sums records by (kind, space, from, to). It has no lock,
 * but bt_tally_find() may run during one call of bt_tally_add().
 */
#ifndef BRTALLY_DECODE_TALLY_H
#define BRTALLY_DECODE_TALLY_H

#include <linux/types.h>

#include "record.h"

/* A record with this in its kind is never added to again. */
#define BT_RETIRED	0x80

struct bt_tally {
	struct bt_record *records;	/* in order of arrival; they never move */
	u32 *index;			/* hash of 1 + positions in @records */
	u32 nr;
	u32 capacity;
};

/* The memory for @capacity records, which must be a power of two. */
size_t bt_tally_size(u32 capacity);

/* @memory must be zeroed. */
void bt_tally_init(struct bt_tally *tally, void *memory, u32 capacity);

/* The record with the key of @record, or NULL. */
struct bt_record *bt_tally_find(const struct bt_tally *tally, const struct bt_record *record);

/* Adds to the record with that key, or inserts it. A full table returns false, unchanged. */
bool bt_tally_add(struct bt_tally *tally, const struct bt_record *record);

void bt_tally_clear(struct bt_tally *tally);

#endif
