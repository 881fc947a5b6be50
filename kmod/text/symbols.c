// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/rbtree.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "lookup.h"
#include "stats.h"
#include "symbols.h"

#define MAX_SYMBOLS	SZ_64K
#define STRINGS_SIZE	SZ_4M

static struct {
	struct bt_symbol symbols[MAX_SYMBOLS];
	struct rb_node nodes[MAX_SYMBOLS];	/* one for each symbol */
	char strings[STRINGS_SIZE];
} *table;

static struct rb_root live;	/* symbols whose code exists, by address */
static u32 nr_symbols, strings_used;

int bt_symbols_init(void)
{
	table = vzalloc(sizeof(*table));
	if (!table)
		return -ENOMEM;
	bt_symbols_clear();
	return 0;
}

void bt_symbols_exit(void)
{
	vfree(table);
	table = NULL;
}

size_t bt_symbols_memory(void)
{
	return sizeof(*table);
}

/* BT_NO_SYMBOL and the empty string are zeroes that are never overwritten. */
void bt_symbols_clear(void)
{
	live = RB_ROOT;
	nr_symbols = 1;
	strings_used = 1;
}

static u32 number_of(const struct rb_node *node)
{
	return node ? node - table->nodes : BT_NO_SYMBOL;
}

static const struct bt_symbol *symbol_of(const struct rb_node *node)
{
	return &table->symbols[number_of(node)];
}

static u64 last_byte(const struct bt_symbol *symbol)
{
	return symbol->start + symbol->size - 1;
}

/* Zero where the symbol overlaps the range. */
static int compare_range(const void *range, const struct rb_node *node)
{
	const u64 *first_and_last = range;

	if (first_and_last[1] < symbol_of(node)->start)
		return -1;
	return first_and_last[0] > last_byte(symbol_of(node));
}

static bool starts_before(struct rb_node *a, const struct rb_node *b)
{
	return symbol_of(a)->start < symbol_of(b)->start;
}

static struct rb_node *find_live(u64 first, u64 last)
{
	u64 range[] = { first, last };

	return rb_find_first(range, &live, compare_range);
}

static u32 add_string(const char *string)
{
	u32 offset = strings_used;

	if (!*string)
		return 0;
	strings_used += strscpy(table->strings + offset, string, KSYM_SYMBOL_LEN) + 1;
	return offset;
}

static u32 add_symbol(u64 start, u32 size, const char *name, const char *module)
{
	if (nr_symbols == MAX_SYMBOLS || strings_used + 2 * KSYM_SYMBOL_LEN > STRINGS_SIZE) {
		bt_stat_add(BT_LOSS_FULL_TABLE, 1);
		return BT_NO_SYMBOL;
	}
	table->symbols[nr_symbols] = (struct bt_symbol){
		.start = start,
		.size = size,
		.name = add_string(name),
		.module = add_string(module),
	};
	rb_add(&table->nodes[nr_symbols], &live, starts_before);
	return nr_symbols++;
}

static u32 add_from_kallsyms(u64 addr)
{
	static char text[KSYM_SYMBOL_LEN];
	struct bt_ksym symbol;

	if (!bt_lookup_address(addr, &symbol, text))
		return BT_NO_SYMBOL;
	return add_symbol(symbol.start, symbol.size, symbol.name, symbol.module);
}

static u32 symbol_at(u64 addr)
{
	return number_of(find_live(addr, addr)) ?: add_from_kallsyms(addr);
}

struct bt_ends bt_symbols_of(const struct bt_record *record)
{
	u64 far_end = bt_far_end(record);
	struct bt_ends ends = { symbol_at(record->from), symbol_at(far_end) };
	u32 number;

	if (!bt_is_run(record))
		return ends;
	for (number = ends.from; number != BT_NO_SYMBOL; number = table->symbols[number].next) {
		struct bt_symbol *symbol = &table->symbols[number];

		if (last_byte(symbol) >= far_end)
			break;
		WRITE_ONCE(symbol->next, symbol_at(last_byte(symbol) + 1));
	}
	return ends;
}

void bt_symbols_define(u64 first, u64 last, const char *name)
{
	if (!find_live(first, last))
		add_symbol(first, last - first + 1, name, "");
}

void bt_symbols_retire(u64 first, u64 last)
{
	struct rb_node *node, *next;

	for (node = find_live(first, last); node && symbol_of(node)->start <= last; node = next) {
		next = rb_next(node);
		if (symbol_of(node)->start >= first && last_byte(symbol_of(node)) <= last)
			rb_erase(node, &live);
	}
}

size_t bt_symbols_get(struct bt_profile *profile)
{
	profile->symbols = table->symbols;
	profile->nr_symbols = nr_symbols;
	profile->strings = table->strings;
	return strings_used;
}
