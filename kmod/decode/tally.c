// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/string.h>
#include <linux/types.h>
#include <asm/barrier.h>

#include "tally.h"

/* The index is at most half full, which keeps linear probing short. */
#define SLOTS_PER_RECORD	2

static u32 next_slot(const struct bt_tally *tally, u32 slot)
{
	return (slot + 1) & (tally->capacity * SLOTS_PER_RECORD - 1);
}

static u32 first_slot(const struct bt_tally *tally, const struct bt_record *record)
{
	u64 key = record->from * GOLDEN_RATIO_64;

	return next_slot(tally, hash_64((key ^ key >> 32) + record->to + record->space, 32));
}

size_t bt_tally_size(u32 capacity)
{
	return capacity * (sizeof(struct bt_record) + SLOTS_PER_RECORD * sizeof(u32));
}

void bt_tally_init(struct bt_tally *tally, void *memory, u32 capacity)
{
	tally->records = memory;
	tally->index = (u32 *)(tally->records + capacity);
	tally->nr = 0;
	tally->capacity = capacity;
}

/* Moves *@slot on to the record with the key of @record, retired or not, or to a free slot. */
static __always_inline struct bt_record *probe(const struct bt_tally *tally,
					       const struct bt_record *record, u32 *slot)
{
	u32 number;

	/* Pairs with bt_tally_add(): a record is whole before a slot names it. */
	for (; (number = smp_load_acquire(&tally->index[*slot])); *slot = next_slot(tally, *slot)) {
		struct bt_record *known = &tally->records[number - 1];

		if (known->from == record->from && known->to == record->to &&
		    known->space == record->space && (known->kind & ~BT_RETIRED) == record->kind)
			return known;
	}
	return NULL;
}

struct bt_record *bt_tally_find(const struct bt_tally *tally, const struct bt_record *record)
{
	u32 slot = first_slot(tally, record);
	struct bt_record *known = probe(tally, record, &slot);

	return known && !(known->kind & BT_RETIRED) ? known : NULL;
}

/* A record takes the slot of a retired one with its key, so reloads do not lengthen probes. */
bool bt_tally_add(struct bt_tally *tally, const struct bt_record *record)
{
	u32 slot = first_slot(tally, record);
	struct bt_record *known = probe(tally, record, &slot);

	if (known && !(known->kind & BT_RETIRED)) {
		known->count += record->count;
		return true;
	}
	if (tally->nr == tally->capacity)
		return false;
	tally->records[tally->nr++] = *record;
	/* Pairs with probe(). */
	smp_store_release(&tally->index[slot], tally->nr);
	return true;
}

void bt_tally_clear(struct bt_tally *tally)
{
	memset(tally->index, 0, sizeof(u32) * SLOTS_PER_RECORD * tally->capacity);
	tally->nr = 0;
}
