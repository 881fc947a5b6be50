// SPDX-License-Identifier: GPL-2.0
/* The kernel's own compressed symbols, to which VMCOREINFO leads. */
#include <linux/bits.h>
#include <stdlib.h>
#include <string.h>

#include "lib/program.h"
#include "text.h"

#define MAX_SYMBOLS	BIT(23)
#define NR_TOKENS	256
#define LONG_LENGTH	0x80	/* the length goes on in another byte */

static const char what[] = "the kernel's symbols";

struct table {
	struct bt_dump *dump;
	u32 nr;
	s32 *offsets;
	u64 base;
	bool has_absolute_percpu;
	char *tokens[NR_TOKENS];

	u64 next;		/* the address of the next byte of the names */
	u64 page;		/* the address of @bytes */
	u8 bytes[BT_PAGE_SIZE];
};

static u8 next_byte(struct table *table)
{
	u64 offset = table->next % BT_PAGE_SIZE, page = table->next++ - offset;

	if (page != table->page)
		bt_dump_read(table->dump, page, table->bytes, BT_PAGE_SIZE, what);
	table->page = page;
	return table->bytes[offset];
}

/* The first letter is the symbol's type. */
static const char *next_name(struct table *table, char text[1 + BT_MAX_NAME])
{
	unsigned int length = next_byte(table);
	char *end = text;

	if (length & LONG_LENGTH)
		length = length - LONG_LENGTH + next_byte(table) * LONG_LENGTH;
	while (length--)
		for (const char *c = table->tokens[next_byte(table)]; *c; c++)
			if (end < text + BT_MAX_NAME)
				*end++ = *c;
	*end = '\0';
	return text + (end > text);
}

static u64 address_of(const struct table *table, u32 i)
{
	s64 offset = table->offsets[i];

	if (!table->has_absolute_percpu)
		return table->base + (u32)offset;
	return offset >= 0 ? (u64)offset : table->base - 1 - offset;
}

static u64 value_of(struct bt_dump *dump, const char *symbol, size_t size)
{
	return bt_dump_number(dump, bt_dump_symbol(dump, symbol), size, what);
}

static void open_table(struct table *table, struct bt_dump *dump)
{
	u64 tokens = bt_dump_symbol(dump, "kallsyms_token_table");
	u16 index[NR_TOKENS];

	*table = (struct table){
		.dump = dump,
		.nr = value_of(dump, "kallsyms_num_syms", sizeof(u32)),
		.base = value_of(dump, "kallsyms_relative_base", sizeof(u64)),
		.next = bt_dump_symbol(dump, "kallsyms_names"),
	};
	if (!table->nr || table->nr > MAX_SYMBOLS)
		bt_dump_corrupted(dump, what);
	table->offsets = bt_need(calloc(table->nr, sizeof(*table->offsets)));
	bt_dump_read(dump, bt_dump_symbol(dump, "kallsyms_offsets"), table->offsets,
		     table->nr * sizeof(*table->offsets), what);
	/* No kernel is 2 GiB long, so only that encoding makes the last offset negative. */
	table->has_absolute_percpu = table->offsets[table->nr - 1] < 0;
	for (u32 i = 1; i < table->nr; i++)
		if (address_of(table, i) < address_of(table, i - 1))
			bt_dump_corrupted(dump, what);

	bt_dump_read(dump, bt_dump_symbol(dump, "kallsyms_token_index"), index, sizeof(index),
		     what);
	for (int i = 0; i < NR_TOKENS; i++)
		table->tokens[i] = bt_dump_string(dump, tokens + index[i], BT_MAX_NAME);
}

/* As in the kernel, the first of the names at one address stands for all. */
void bt_text_load_kallsyms(struct bt_text *text, struct bt_dump *dump)
{
	char buffer[1 + BT_MAX_NAME];
	struct table table;
	u32 after = 0;

	open_table(&table, dump);
	for (u32 i = 0; i < table.nr; i++) {
		const char *name = next_name(&table, buffer);
		u64 address = address_of(&table, i);

		if (!strcmp(name, "_text"))
			text->start = address;
		if (!strcmp(name, "bpf_kallsyms"))
			text->bpf_list = address;
		if (i < after)
			continue;
		while (after < table.nr && address_of(&table, after) == address)
			after++;
		if (after < table.nr)
			bt_text_name(text, address, address_of(&table, after), name, "");
	}
	for (int i = 0; i < NR_TOKENS; i++)
		free(table.tokens[i]);
	free(table.offsets);
}
