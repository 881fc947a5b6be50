// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "names.h"
#include "stats.h"

#define MAX_NAMES	SZ_32K
#define STRINGS_SIZE	SZ_2M
#define HASH_ORDER	12

static struct {
	/* Number 0 is none. */
	struct entry {
		struct hlist_node node;
		struct bt_symbol symbol;
	} entries[MAX_NAMES];
	DECLARE_HASHTABLE(index, HASH_ORDER);
	char strings[STRINGS_SIZE];
} *table;

/* Guards additions. Entries and strings do not change until they are cleared. */
static DEFINE_RAW_SPINLOCK(table_lock);
static u32 nr_entries, strings_used;
static u64 epoch;

int bt_user_names_init(void)
{
	if (table)
		return 0;
	table = vzalloc(sizeof(*table));
	bt_user_names_clear();
	return table ? 0 : -ENOMEM;
}

void bt_user_names_exit(void)
{
	vfree(table);
}

/* No CPU is active. */
void bt_user_names_clear(void)
{
	if (!table)
		return;
	hash_init(table->index);
	nr_entries = 1;
	strings_used = 0;
	epoch++;
}

static u16 find_or_add(const struct bt_user_name *name, u64 base)
{
	size_t size = strlen(name->path) + 1;
	u64 key = base + name->identity;
	struct entry *entry;

	hash_for_each_possible(table->index, entry, node, key)
		if (entry->symbol.start == base && entry->symbol.size == name->identity &&
		    !strcmp(table->strings + entry->symbol.name, name->path))
			return entry - table->entries;

	if (nr_entries == MAX_NAMES || strings_used + size > STRINGS_SIZE) {
		bt_stat_add(BT_LOSS_FULL_TABLE, 1);
		return 0;
	}
	entry = &table->entries[nr_entries];
	entry->symbol = (struct bt_symbol){
		.start = base,
		.size = name->identity,
		.name = strings_used,
		.is_file = true,
	};
	memcpy(table->strings + strings_used, name->path, size);
	strings_used += size;
	hash_add(table->index, &entry->node, key);
	return nr_entries++;
}

u16 bt_user_name_number(struct bt_user_name *name, u64 base)
{
	if (name->epoch != epoch) {
		raw_spin_lock(&table_lock);
		name->number = find_or_add(name, base);
		raw_spin_unlock(&table_lock);
		name->epoch = epoch;
	}
	return name->number;
}

/* Frees @old only on success. */
static void *extend(void *old, size_t size, size_t more)
{
	void *new = kvmalloc(size + more, GFP_KERNEL);

	if (new) {
		memcpy(new, old, size);
		kvfree(old);
	}
	return new;
}

int bt_user_names_add_to(struct bt_profile *profile, size_t strings_size)
{
	u32 first = profile->nr_symbols - 1, nr, size, i;
	struct bt_symbol *symbols;
	char *strings;

	raw_spin_lock_irq(&table_lock);
	nr = nr_entries;
	size = strings_used;
	raw_spin_unlock_irq(&table_lock);
	if (nr <= 1)
		return 0;

	symbols = extend(profile->symbols, profile->nr_symbols * sizeof(*symbols),
			 nr * sizeof(*symbols));
	if (!symbols)
		return -ENOMEM;
	profile->symbols = symbols;
	strings = extend(profile->strings, strings_size, size);
	if (!strings)
		return -ENOMEM;
	profile->strings = strings;

	memcpy(strings + strings_size, table->strings, size);
	for (i = 1; i < nr; i++) {
		symbols[first + i] = table->entries[i].symbol;
		symbols[first + i].name += strings_size;
	}
	profile->nr_symbols = first + nr;
	for (i = 0; i < profile->nr_records; i++) {
		u32 space = profile->records[i].space;

		if (lower_16_bits(space))
			profile->ends[i].from = first + lower_16_bits(space);
		if (upper_16_bits(space))
			profile->ends[i].to = first + upper_16_bits(space);
	}
	return 0;
}
