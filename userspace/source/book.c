// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>

#include "bisect.h"
#include "book.h"
#include "lib/program.h"
#include "lib/symbols.h"
#include "split.h"

struct bt_account *bt_book_account(const struct bt_book *book, const struct bt_function *function)
{
	struct bt_account *account = &book->by_symbol[function->symbol - book->profile.symbols];

	account->function = account->function ?: function;
	return account;
}

static void build_view(struct bt_book *book, struct bt_view *view, enum bt_view_kind kind)
{
	if (bt_view_build(view, kind, &book->profile))
		bt_die("out of memory");
}

/* Padding comes before its function, so its offsets are negative. */
static void add_run(struct bt_book *book, struct bt_record run, u32 symbol)
{
	const struct bt_function *function = &book->functions.functions[symbol];
	const struct bt_symbol *base = function->symbol;
	struct bt_account *account;

	if (!function->shown_as || (run.kind & BT_IN_THUNK))
		return;
	if (function->is_padding && base->next)
		base = &book->profile.symbols[base->next];
	run.from -= base->start;
	account = bt_book_account(book, function->shown_as);
	*bt_append(&account->runs, &account->nr_runs) = run;
}

static void add_jump(struct bt_book *book, const struct bt_record *record, struct bt_ends ends)
{
	const struct bt_function *from = &book->functions.functions[ends.from];
	const struct bt_function *to = &book->functions.functions[ends.to];
	enum bt_kind kind = record->kind & BT_KIND_MASK;
	bool returns = kind == BT_RETURN || kind == BT_FAR_RETURN;
	struct bt_account *account;

	if (!from->shown_as || from->is_padding || (record->kind & BT_IN_THUNK) ||
	    !(returns || kind == BT_TAKEN || kind == BT_TAKEN_OUT || kind == BT_JUMP ||
	      kind == BT_THUNK_JUMP))
		return;
	account = &book->by_symbol[from->shown_as - book->functions.functions];
	*bt_append(&account->jumps, &account->nr_jumps) = (struct bt_jump){
		.offset = record->from - from->symbol->start,
		.count = record->count,
		.target = returns || !to->shown_as || to->is_padding ? NULL :
			  &book->by_symbol[to->shown_as - book->functions.functions],
		.target_offset = record->to - to->symbol->start,
		.is_through_thunk = kind == BT_THUNK_JUMP,
	};
}

static void add_rows(struct bt_book *book)
{
	struct bt_account *account;

	for (size_t i = 0; i < book->functions.nr_rows; i++) {
		const struct bt_row *row = &book->functions.rows[i];

		account = bt_book_account(book, row->function);
		account->calls = row->count[0];
		account->instructions = row->count[1];
		*bt_append(&book->accounts, &book->nr_accounts) = account;
	}
	for (size_t i = 0; i < book->branches.nr_rows; i++) {
		account = bt_book_account(book, book->branches.rows[i].function);
		*bt_append(&account->branches, &account->nr_branches) = &book->branches.rows[i];
	}
	for (size_t i = 0; i < book->calls.nr_rows; i++) {
		account = bt_book_account(book, book->calls.rows[i].function);
		*bt_append(&account->callees, &account->nr_callees) = &book->calls.rows[i];
	}
	/* Such as the unknown caller. */
	for (account = book->by_symbol; account < book->by_symbol + book->profile.nr_symbols;
	     account++)
		if (account->function && !account->calls && !account->instructions)
			*bt_append(&book->accounts, &book->nr_accounts) = account;
}

void bt_book_open(struct bt_book *book, const struct bt_capture *capture,
		  const struct bt_lines_options *options)
{
	const struct bt_profile *profile = &book->profile;

	*book = (struct bt_book){ capture, bt_lines_open(capture, options) };
	bt_profile_split(&book->profile, book->lines);
	book->by_symbol = bt_need(calloc(profile->nr_symbols, sizeof(*book->by_symbol)));
	build_view(book, &book->functions, BT_VIEW_FUNCTIONS);
	build_view(book, &book->branches, BT_VIEW_BRANCHES);
	build_view(book, &book->calls, BT_VIEW_CALLS);
	add_rows(book);
	for (u32 i = 0; i < profile->nr_records; i++) {
		if (bt_is_run(&profile->records[i]))
			add_run(book, profile->records[i], profile->ends[i].from);
		else
			add_jump(book, &profile->records[i], profile->ends[i]);
	}
}

void bt_book_close(struct bt_book *book)
{
	for (u32 i = 0; i < book->profile.nr_symbols; i++) {
		free(book->by_symbol[i].runs);
		free(book->by_symbol[i].jumps);
		free(book->by_symbol[i].branches);
		free(book->by_symbol[i].callees);
	}
	free(book->by_symbol);
	free(book->accounts);
	bt_view_free(&book->functions);
	bt_view_free(&book->branches);
	bt_view_free(&book->calls);
	free(book->profile.records);
	bt_profile_free(&book->profile);
	bt_lines_close(book->lines);
}

void bt_account_locate(const struct bt_book *book, struct bt_account *account)
{
	const struct bt_function *function = account->function;

	if (account->was_sought)
		return;
	account->was_sought = true;
	account->origin = bt_origin_of(book->lines, function);
	if (!account->origin)
		return;
	bt_origin_tell(book->lines, account->origin);
	account->is_located = account->origin->places && !function->symbol->is_file &&
			      bt_origin_locate(account->origin, function, 0, &account->address);
}

static const struct bt_stretch *stretch_in(const struct bt_account *account, u64 address, u64 size)
{
	return account->is_located ?
	       bt_places_find(account->origin->places, address, address + size) : NULL;
}

const struct bt_place *bt_account_place(const struct bt_account *account, u64 offset)
{
	const struct bt_stretch *stretch = stretch_in(account, account->address + offset, 1);

	return stretch ? &stretch->place : NULL;
}

const struct bt_place *bt_account_start(const struct bt_account *account)
{
	const struct bt_stretch *stretch = stretch_in(account, account->address,
						      account->function->symbol->size);

	return stretch ? bt_place_outermost(&stretch->place) : NULL;
}

/* Padding of a function that is not located comes first too. */
static int by_address(const void *left, const void *right)
{
	const struct bt_step_count *a = left, *b = right;

	return bt_compare(a->address + BT_RUN_MAX, b->address + BT_RUN_MAX);
}

static void add_steps(struct bt_step_count **steps, size_t *nr, const struct bt_record *run,
		      u64 base)
{
	for (u64 ends = run->to, start = 0; ends; ends &= ends - 1) {
		u64 end = __ffs64(ends) + 1;

		*bt_append(steps, nr) = (struct bt_step_count){
			.address = base + run->from + start,
			.count = run->count,
			.size = end - start,
			.is_branch = (run->kind & BT_KIND_MASK) == BT_RUN && !(ends & (ends - 1)),
		};
		start = end;
	}
}

struct bt_step_count *bt_account_steps(struct bt_account *const *accounts, size_t nr,
				       size_t *nr_steps)
{
	const struct bt_stretch *stretch = NULL;
	struct bt_step_count *steps = NULL;
	size_t nr_all = 0, kept = 0;

	for (size_t i = 0; i < nr; i++)
		for (size_t run = 0; run < accounts[i]->nr_runs; run++)
			add_steps(&steps, &nr_all, &accounts[i]->runs[run], accounts[i]->address);
	bt_sort(steps, nr_all, by_address);
	for (size_t i = 0; i < nr_all; i++) {
		struct bt_step_count step = steps[i];

		if (kept && steps[kept - 1].address == step.address) {
			steps[kept - 1].count += step.count;
			steps[kept - 1].is_branch |= step.is_branch;
			continue;
		}
		if (!stretch || step.address - stretch->start >= stretch->end - stretch->start)
			stretch = stretch_in(accounts[0], step.address, 1);
		step.place = stretch ? &stretch->place : NULL;
		steps[kept++] = step;
	}
	*nr_steps = kept;
	return steps;
}
