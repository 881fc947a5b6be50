// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/bitmap.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/vmalloc.h>

#include "counts.h"
#include "decode/tally.h"
#include "stats.h"
#include "text/symbols.h"
#include "user/names.h"

#define MIN_RECORDS	SZ_1K
#define MAX_RECORDS	SZ_4M

/* Records handled in one hold of a lock. */
#define BATCH		64

/* In the ends of a record whose symbols have not been looked up. */
#define UNNAMED		U32_MAX

static unsigned int max_records = SZ_512K;

static int set_max_records(const char *value, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(value, param, MIN_RECORDS, MAX_RECORDS);

	if (!err)
		max_records = roundup_pow_of_two(max_records);
	return err;
}

module_param_call(max_records, set_max_records, param_get_uint, &max_records, 0400);
MODULE_PARM_DESC(max_records, "Size of the count table, 1024 to 4194304; an edge takes about two");

/*
 * Guards insertions into @tally, and the diversion. Slices take it. All CPUs flush
 * at once and mostly the same records, so they add to known ones without it.
 */
static DEFINE_RAW_SPINLOCK(tally_lock);
static struct bt_tally tally;
static bt_counts_tap_t *tap;
static bool discard;
static unsigned long *grown;

/*
 * Guards @ends and the symbols, and nests outside tally_lock. While it is held,
 * the code of every record that is not retired exists. Process context only.
 */
static DEFINE_RAW_SPINLOCK(names_lock);
static struct bt_ends *ends;

int bt_counts_init(void)
{
	void *memory = vzalloc(bt_tally_size(max_records));

	ends = vmalloc(array_size(max_records, sizeof(*ends)));
	grown = kvzalloc(BITS_TO_BYTES(max_records), GFP_KERNEL);
	if (!memory || !ends || !grown || bt_symbols_init()) {
		kvfree(grown);
		vfree(memory);
		vfree(ends);
		return -ENOMEM;
	}
	memset(ends, 0xff, max_records * sizeof(*ends));
	bt_tally_init(&tally, memory, max_records);
	return 0;
}

void bt_counts_exit(void)
{
	bt_symbols_exit();
	kvfree(grown);
	vfree(ends);
	vfree(tally.records);
	tally = (struct bt_tally){};
}

static bool add_to_known(const struct bt_record *record)
{
	struct bt_record *known = bt_tally_find(&tally, record);

	if (!known)
		return false;
	atomic64_add(record->count, (atomic64_t *)&known->count);
	if (!test_bit(known - tally.records, grown))
		set_bit(known - tally.records, grown);
	return true;
}

static void add_new(const struct bt_record *record)
{
	if (bt_tally_add(&tally, record))
		set_bit(tally.nr - 1, grown);
	else
		bt_stat_add(BT_LOSS_FULL_TABLE, 1);
}

void bt_counts_add(void *ctx, const struct bt_record *record)
{
	if (!READ_ONCE(tap) && !READ_ONCE(discard) && add_to_known(record))
		return;

	raw_spin_lock(&tally_lock);
	if (tap)
		tap(record);
	if (!discard && !add_to_known(record))
		add_new(record);
	raw_spin_unlock(&tally_lock);
}

void bt_counts_divert(bt_counts_tap_t *new_tap, bool keep)
{
	raw_spin_lock_irq(&tally_lock);
	WRITE_ONCE(tap, new_tap);
	WRITE_ONCE(discard, !keep);
	raw_spin_unlock_irq(&tally_lock);
}

u32 bt_counts_records(void)
{
	u32 nr;

	raw_spin_lock_irq(&tally_lock);
	nr = tally.nr;
	raw_spin_unlock_irq(&tally_lock);
	return nr;
}

void bt_counts_get_grown(unsigned long *bits, u32 nr, bool reset)
{
	u32 i;

	for (i = 0; i < nr / BITS_PER_LONG; i++)
		bits[i] = reset ? xchg(&grown[i], 0) : READ_ONCE(grown[i]);
}

u32 bt_counts_capacity(void)
{
	return max_records;
}

size_t bt_counts_memory(void)
{
	if (!tally.capacity)
		return 0;
	return bt_tally_size(max_records) + max_records * sizeof(*ends) + bt_symbols_memory();
}

void bt_counts_clear(void)
{
	bt_user_names_clear();
	if (!tally.nr)
		return;
	raw_spin_lock(&names_lock);
	memset(ends, 0xff, tally.nr * sizeof(*ends));
	bitmap_zero(grown, tally.nr);
	bt_tally_clear(&tally);
	bt_symbols_clear();
	raw_spin_unlock(&names_lock);
}

static void name_record(u32 i)
{
	if (ends[i].from == UNNAMED)
		ends[i] = bt_symbols_of(&tally.records[i]);
}

static void retire_record(u32 i)
{
	struct bt_record *record = &tally.records[i];

	/* A reader may have come between the removal of a BPF program's name and now. */
	if (ends[i].from == BT_NO_SYMBOL || ends[i].to == BT_NO_SYMBOL)
		ends[i].from = UNNAMED;
	name_record(i);
	WRITE_ONCE(record->kind, record->kind | BT_RETIRED);
}

void bt_counts_retire(u64 first, u64 last, const char *name)
{
	u32 nr, i;

	raw_spin_lock(&names_lock);
	nr = bt_counts_records();
	for (i = 0; i < nr; i++) {
		const struct bt_record *record = &tally.records[i];

		if (record->from - first > last - first &&
		    bt_far_end(record) - first > last - first)
			continue;
		if (record->kind & BT_RETIRED)
			continue;
		if (name)
			bt_symbols_define(first, last, name);
		retire_record(i);
	}
	bt_symbols_retire(first, last);
	raw_spin_unlock(&names_lock);
}

static void copy_batch(struct bt_profile *profile, u32 first, u32 nr)
{
	u32 i;

	raw_spin_lock(&names_lock);
	for (i = first; i < first + nr; i++) {
		profile->records[i] = tally.records[i];
		profile->records[i].count = READ_ONCE(tally.records[i].count);
		if (profile->ends) {
			name_record(i);
			profile->ends[i] = ends[i];
		}
	}
	raw_spin_unlock(&names_lock);
}

static int copy_symbols(struct bt_profile *profile)
{
	struct bt_profile kept;
	size_t strings_size;
	u32 i;

	raw_spin_lock(&names_lock);
	strings_size = bt_symbols_get(&kept);
	raw_spin_unlock(&names_lock);

	profile->nr_symbols = kept.nr_symbols;
	profile->symbols = kvmalloc_array(kept.nr_symbols, sizeof(*kept.symbols), GFP_KERNEL);
	profile->strings = kvmalloc(strings_size, GFP_KERNEL);
	if (!profile->symbols || !profile->strings)
		return -ENOMEM;
	memcpy(profile->strings, kept.strings, strings_size);
	for (i = 0; i < kept.nr_symbols; i++) {
		profile->symbols[i] = kept.symbols[i];
		/* A link to a newer symbol is for a record that this copy lacks. */
		if (profile->symbols[i].next >= kept.nr_symbols)
			profile->symbols[i].next = BT_NO_SYMBOL;
	}
	return bt_user_names_add_to(profile, strings_size);
}

int bt_counts_snapshot(struct bt_profile *profile, bool named)
{
	u32 nr = bt_counts_records(), i;

	*profile = (struct bt_profile){ .nr_records = nr };
	if (!nr)
		return 0;
	profile->records = kvmalloc_array(nr, sizeof(*profile->records), GFP_KERNEL);
	if (named)
		profile->ends = kvmalloc_array(nr, sizeof(*profile->ends), GFP_KERNEL);
	if (!profile->records || (named && !profile->ends))
		goto no_memory;

	for (i = 0; i < nr; i += BATCH) {
		copy_batch(profile, i, min_t(u32, nr - i, BATCH));
		cond_resched();
	}
	if (!named || !copy_symbols(profile))
		return 0;
no_memory:
	bt_counts_free_snapshot(profile);
	return -ENOMEM;
}

void bt_counts_free_snapshot(struct bt_profile *profile)
{
	kvfree(profile->records);
	kvfree(profile->ends);
	kvfree(profile->symbols);
	kvfree(profile->strings);
	*profile = (struct bt_profile){};
}
