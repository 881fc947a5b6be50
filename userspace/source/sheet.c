// SPDX-License-Identifier: GPL-2.0
/* Which accounts and labels are one function. */
#include <stdlib.h>

#include "lib/program.h"
#include "sheet.h"

/* An account, or a label without one. */
struct item {
	struct bt_sheet sheet;
	struct bt_account *account;
	size_t order;
};

struct items {
	struct item *of;
	size_t nr;
};

static void add_item(struct items *items, struct bt_account *account, struct bt_origin *origin,
		     const struct bt_label *label)
{
	struct item item = { .account = account, .order = items->nr };
	const struct bt_stretch *stretch = NULL;

	if (label)
		stretch = bt_places_find(origin->places, label->address,
					 label->address + label->size);
	if (stretch) {
		item.sheet.origin = origin;
		item.sheet.label = label;
		item.sheet.start = bt_place_outermost(&stretch->place);
	}
	if (stretch || account)
		*bt_append(&items->of, &items->nr) = item;
}

/* The views leave out thunks, so those would seem never to have run. */
static void add_labels(struct items *items, struct bt_origin *origin)
{
	const char *module = origin->object.kind == BT_OBJECT_KERNEL ? "" : origin->object.name;
	const struct bt_binary *binary = origin->binary;

	for (size_t i = 0; i < binary->nr_labels; i++) {
		const struct bt_label *label = &binary->labels[i];

		if ((i + 1 == binary->nr_labels || label[1].address != label->address) &&
		    !bt_padding_prefix(label->name) && !bt_is_thunk(label->name, module))
			add_item(items, NULL, origin, label);
	}
}

static void add_idle(struct items *items, const struct bt_lines *lines)
{
	bool *ran = bt_need(calloc(lines->nr_origins + 1, sizeof(*ran)));

	for (size_t i = 0; i < items->nr; i++)
		if (items->of[i].sheet.origin)
			ran[items->of[i].sheet.origin->number] = true;
	for (size_t i = 0; i < lines->nr_origins; i++)
		if (ran[i] || (lines->origins[i]->is_given && lines->origins[i]->places))
			add_labels(items, lines->origins[i]);
	free(ran);
}

/* Compilers list the extent with the entry first. */
static u64 entry_of(const struct bt_sheet *sheet)
{
	return sheet->start->routine ? sheet->start->routine->extents[0].start :
				       sheet->label->address;
}

static int by_function(const struct item *a, const struct item *b)
{
	if (!a->sheet.start || !b->sheet.start)
		return bt_compare(!a->sheet.start, !b->sheet.start) ?:
		       bt_compare(a->order, b->order);
	return bt_compare(a->sheet.origin->number, b->sheet.origin->number) ?:
	       bt_compare(entry_of(&a->sheet), entry_of(&b->sheet));
}

static bool is_entry(const struct item *item)
{
	return item->sheet.start && item->sheet.label->address == entry_of(&item->sheet);
}

static int by_function_and_part(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return by_function(a, b) ?: is_entry(b) - is_entry(a) ?: bt_compare(a->order, b->order);
}

static int by_instructions(const void *left, const void *right)
{
	const struct bt_sheet *a = left, *b = right;

	return bt_compare(b->instructions, a->instructions) ?:
	       bt_compare((uintptr_t)a->accounts, (uintptr_t)b->accounts) ?:
	       bt_compare(b->nr_accounts, a->nr_accounts);
}

static void group(struct bt_sheets *sheets, const struct items *items)
{
	struct bt_account **next = sheets->accounts;
	struct bt_sheet *sheet = NULL;

	qsort(items->of, items->nr, sizeof(*items->of), by_function_and_part);
	for (const struct item *item = items->of; item < items->of + items->nr; item++) {
		if (!sheet || by_function(item - 1, item)) {
			sheet = bt_append(&sheets->of, &sheets->nr);
			*sheet = item->sheet;
			sheet->accounts = next;
		}
		if (item->account) {
			*next++ = item->account;
			sheet->nr_accounts++;
			sheet->instructions += item->account->instructions;
		}
	}
	qsort(sheets->of, sheets->nr, sizeof(*sheets->of), by_instructions);
}

void bt_sheets_make(struct bt_sheets *sheets, const struct bt_book *book,
		    struct bt_account *const *accounts, size_t nr, bool with_idle)
{
	struct items items = {};

	*sheets = (struct bt_sheets){ .accounts = bt_need(calloc(nr + 1, sizeof(*accounts))) };
	for (size_t i = 0; i < nr; i++) {
		struct bt_account *account = accounts[i];

		bt_account_locate(book, account);
		add_item(&items, account, account->origin, !account->is_located ? NULL :
			 bt_binary_label_at(account->origin->binary, account->address));
	}
	if (with_idle)
		add_idle(&items, book->lines);
	if (items.nr)
		group(sheets, &items);
	free(items.of);
}

void bt_sheets_free(struct bt_sheets *sheets)
{
	free(sheets->accounts);
	free(sheets->of);
}
