// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "function.h"
#include "working_set.h"

#define WORD_BITS	64

/* The first interval is the top bit of the first word, so words compare as the text does. */
struct bt_bit_string {
	const struct bt_function *function;	/* NULL until it has run */
	u64 *words;
	u32 nr_words;
};

static u64 bit_of(u32 interval)
{
	return BIT_ULL(WORD_BITS - 1 - interval % WORD_BITS);
}

int bt_working_set_init(struct bt_working_set *view, const struct bt_profile *profile,
			u32 nr_intervals)
{
	u32 nr_words = DIV_ROUND_UP(nr_intervals, WORD_BITS), i;

	*view = (struct bt_working_set){ .profile = profile, .nr_intervals = nr_intervals };
	if (!profile->nr_records || !nr_intervals)
		return 0;
	view->functions = bt_functions_build(profile);
	view->rows = kvcalloc(profile->nr_symbols, sizeof(*view->rows), GFP_KERNEL);
	view->bits = kvcalloc(profile->nr_symbols, nr_words * sizeof(u64), GFP_KERNEL);
	if (!view->functions || !view->rows || !view->bits) {
		bt_working_set_free(view);
		return -ENOMEM;
	}
	for (i = 0; i < profile->nr_symbols; i++) {
		view->rows[i].words = view->bits + (size_t)i * nr_words;
		view->rows[i].nr_words = nr_words;
	}
	return 0;
}

void bt_working_set_mark(struct bt_working_set *view, u32 record, u32 interval)
{
	const struct bt_profile *profile = view->profile;
	const struct bt_record *run = &profile->records[record];
	u32 symbol = profile->ends[record].from;

	if (!bt_is_run(run) || (run->kind & BT_IN_THUNK))
		return;
	/* A run may fall from one function into the next. */
	do {
		const struct bt_function *function = view->functions[symbol].shown_as;

		if (function) {
			struct bt_bit_string *row = &view->rows[function - view->functions];

			row->function = function;
			row->words[interval / WORD_BITS] |= bit_of(interval);
		}
		symbol = symbol == profile->ends[record].to ? BT_NO_SYMBOL :
							      profile->symbols[symbol].next;
	} while (symbol != BT_NO_SYMBOL);
}

static int by_bits(const void *left, const void *right)
{
	const struct bt_bit_string *a = left, *b = right;
	u32 i;

	for (i = 0; i < a->nr_words; i++)
		if (a->words[i] != b->words[i])
			return bt_compare(b->words[i], a->words[i]);
	return bt_compare(a->function->rank, b->function->rank);
}

void bt_working_set_finish(struct bt_working_set *view)
{
	u32 i;

	for (i = 0; view->rows && i < view->profile->nr_symbols; i++)
		if (view->rows[i].function)
			view->rows[view->nr_rows++] = view->rows[i];
	if (view->nr_rows)
		sort(view->rows, view->nr_rows, sizeof(*view->rows), by_bits, NULL);
}

void bt_working_set_free(struct bt_working_set *view)
{
	kvfree(view->functions);
	kvfree(view->rows);
	kvfree(view->bits);
	*view = (struct bt_working_set){};
}

void bt_working_set_show_row(struct seq_file *m, const struct bt_working_set *view, size_t row)
{
	const struct bt_bit_string *string = &view->rows[row];
	u32 i;

	for (i = 0; i < view->nr_intervals; i++)
		seq_putc(m, string->words[i / WORD_BITS] & bit_of(i) ? '1' : '0');
	seq_putc(m, ' ');
	bt_function_show(m, string->function);
	seq_putc(m, '\n');
}
