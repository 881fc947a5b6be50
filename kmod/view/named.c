// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/minmax.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "function.h"
#include "named.h"

/* A direct call may skip the ENDBR at the start of a function. */
#define ENDBR_SIZE	4

/* A record with its ends looked up. */
struct event {
	const struct bt_record *record;
	enum bt_kind kind;
	struct bt_function *from, *to;
};

static int by_site(const void *left, const void *right)
{
	const struct bt_row *a = left, *b = right;

	return bt_compare(a->function->rank, b->function->rank) ?:
	       bt_compare(a->offset, b->offset) ?:
	       (a->callee ? bt_compare(a->callee->rank, b->callee->rank) : 0) ?:
	       bt_compare(a->callee_offset, b->callee_offset);
}

static int by_count(const void *left, const void *right)
{
	const struct bt_row *a = left, *b = right;

	return bt_compare(b->count[1], a->count[1]) ?: bt_compare(b->count[0], a->count[0]) ?:
	       by_site(a, b);
}

/* A file, or all code without a name: where its functions begin and end is not known. */
static bool is_expanse(const struct bt_function *function)
{
	return function->symbol->is_file || !function->symbol->start;
}

/* Whether execution entered a function by a call or a tail call. */
static bool is_arrival(const struct event *e)
{
	u64 offset = e->record->to - e->to->symbol->start;

	if (e->record->kind & BT_INTO_THUNK)
		return false;
	if (e->to->symbol->is_file)
		return e->kind == BT_CALL || e->kind == BT_THUNK_CALL;
	switch (e->kind) {
	case BT_CALL:
	case BT_THUNK_CALL:
		/* Calls within a function are tricks, such as filling the return stack. */
		if (e->from == e->to)
			return !offset;
		return !offset || offset == ENDBR_SIZE || e->to->is_padding || is_expanse(e->to);
	case BT_THUNK_JUMP:
		return !offset || is_expanse(e->to);
	case BT_JUMP:
	case BT_TAKEN:
		return e->from != e->to && (!offset || e->to->is_padding);
	default:
		return false;
	}
}

static struct bt_row *add_site(struct bt_view *view, const struct event *e)
{
	struct bt_row *row = &view->rows[view->nr_rows++];

	row->function = e->from->shown_as;
	row->offset = e->record->from - e->from->symbol->start;
	return row;
}

static void add_to_branches(struct bt_view *view, const struct event *e)
{
	if ((e->kind == BT_TAKEN || e->kind == BT_NOT_TAKEN) && e->from->shown_as &&
	    !e->from->is_padding && !(e->record->kind & BT_FROM_OUTSIDE))
		add_site(view, e)->count[e->kind == BT_NOT_TAKEN] = e->record->count;
}

/* Shares a run out among the symbols that it passes through. */
static void add_run(struct bt_view *view, const struct event *e)
{
	const struct bt_record *run = e->record;
	struct bt_function *function = e->from;
	u64 starts = bt_run_starts(run);

	while (starts) {
		const struct bt_symbol *symbol = function->symbol;
		u64 first = symbol->start - run->from, end = first + symbol->size;
		u64 own = starts;

		if (!is_expanse(function) && end < BT_RUN_MAX)
			own &= BIT_ULL(end) - 1;
		if (function->shown_as) {
			function->shown_as->instructions += hweight64(own) * run->count;
			if (!function->is_padding && first < BT_RUN_MAX && (own & BIT_ULL(first)))
				function->shown_as->first_runs += run->count;
		}
		starts &= ~own;
		function = &view->functions[symbol->next];
	}
}

static void add_to_functions(struct bt_view *view, const struct event *e)
{
	if (bt_is_run(e->record)) {
		add_run(view, e);
	} else if (!e->to->shown_as || (e->record->kind & BT_TO_OUTSIDE)) {
		return;
	} else if (is_arrival(e)) {
		e->to->shown_as->arrivals += e->record->count;
	} else if ((e->kind == BT_JUMP || e->kind == BT_TAKEN) && e->from == e->to &&
		   e->record->to == e->to->symbol->start) {
		e->to->shown_as->loops += e->record->count;
	}
}

/*
 * The first instruction runs however a function is entered, by an interrupt or
 * by falling into it too. But it does not while a breakpoint stands in for it,
 * and then the arrivals tell.
 */
static u64 calls_of(const struct bt_function *function)
{
	if (function->symbol->is_file)
		return function->arrivals;
	return max(function->arrivals,
		   function->first_runs - min(function->loops, function->first_runs));
}

static void list_functions(struct bt_view *view)
{
	u32 i;

	for (i = 0; i < view->profile->nr_symbols; i++) {
		const struct bt_function *function = &view->functions[i];

		if (function->instructions || function->arrivals)
			view->rows[view->nr_rows++] = (struct bt_row){
				.function = function,
				.count = { calls_of(function), function->instructions },
			};
	}
}

static void sort_rows(struct bt_view *view, cmp_func_t order)
{
	sort(view->rows, view->nr_rows, sizeof(*view->rows), order, NULL);
	cond_resched();
}

static void merge_sites(struct bt_view *view)
{
	struct bt_row *rows = view->rows;
	size_t nr = 0, i;

	sort_rows(view, by_site);
	for (i = 0; i < view->nr_rows; i++) {
		if (nr && !by_site(&rows[nr - 1], &rows[i])) {
			rows[nr - 1].count[0] += rows[i].count[0];
			rows[nr - 1].count[1] += rows[i].count[1];
		} else {
			rows[nr++] = rows[i];
		}
	}
	view->nr_rows = nr;
}

static void add_call(struct bt_view *view, const struct event *e, const struct bt_function *callee,
		     u64 callee_offset, u64 count)
{
	struct bt_row *row = add_site(view, e);

	row->callee = callee;
	row->callee_offset = callee_offset;
	row->count[0] = count;
}

/* A site's calls without a callee are those that entered a thunk, less those seen to leave it. */
static void add_to_unknown_callees(struct bt_view *view, const struct event *e)
{
	const struct bt_record *record = e->record;

	if (!e->from->shown_as || (record->kind & BT_FROM_OUTSIDE))
		return;
	if (record->kind & BT_INTO_THUNK)
		add_call(view, e, &view->functions[BT_NO_SYMBOL], 0, record->count);
	else if (e->kind == BT_THUNK_CALL || e->kind == BT_THUNK_JUMP)
		add_call(view, e, &view->functions[BT_NO_SYMBOL], 0, -record->count);
}

static void add_to_calls(struct bt_view *view, const struct event *e)
{
	const struct bt_record *record = e->record;

	if (view->filtered) {
		add_to_functions(view, e);
		add_to_unknown_callees(view, e);
	}
	if (!is_arrival(e) || !e->from->shown_as || !e->to->shown_as)
		return;
	add_call(view, e, e->to->shown_as,
		 is_expanse(e->to) ? record->to - e->to->symbol->start : 0, record->count);
	if (!(record->kind & BT_TO_OUTSIDE))
		e->to->shown_as->listed += record->count;
}

static void list_calls(struct bt_view *view)
{
	size_t nr = 0, i;

	for (i = 0; i < view->profile->nr_symbols; i++) {
		const struct bt_function *function = &view->functions[i];

		if (calls_of(function) > function->listed)
			view->rows[view->nr_rows++] = (struct bt_row){
				.function = &view->functions[BT_NO_SYMBOL],
				.callee = function,
				.count = { calls_of(function) - function->listed },
			};
	}
	merge_sites(view);
	for (i = 0; i < view->nr_rows; i++)
		if ((s64)view->rows[i].count[0] > 0)
			view->rows[nr++] = view->rows[i];
	view->nr_rows = nr;
}

static void show_branch(struct seq_file *m, const struct bt_row *row)
{
	seq_printf(m, "%llu %llu ", row->count[0], row->count[1]);
	bt_site_show(m, row->function, row->offset);
}

static void show_function(struct seq_file *m, const struct bt_row *row)
{
	seq_printf(m, "%llu %llu ", row->count[0], row->count[1]);
	bt_function_show(m, row->function);
}

static void show_call(struct seq_file *m, const struct bt_row *row)
{
	seq_printf(m, "%llu ", row->count[0]);
	bt_site_show(m, row->function, row->offset);
	seq_putc(m, ' ');
	if (is_expanse(row->callee))
		bt_site_show(m, row->callee, row->callee_offset);
	else
		bt_function_show(m, row->callee);
}

static const struct view_type {
	const char *columns;
	void (*add)(struct bt_view *view, const struct event *e);
	void (*finish)(struct bt_view *view);
	bool most_first;
	void (*show)(struct seq_file *m, const struct bt_row *row);
} types[] = {
	[BT_VIEW_BRANCHES] = {
		"TAKEN NOT_TAKEN SITE", add_to_branches, merge_sites, false, show_branch,
	},
	[BT_VIEW_FUNCTIONS] = {
		"CALLS INSTRUCTIONS NAME", add_to_functions, list_functions, true, show_function,
	},
	[BT_VIEW_CALLS] = {
		"COUNT SITE CALLEE", add_to_calls, list_calls, true, show_call,
	},
};

static bool is_filtered(const struct bt_profile *profile)
{
	u32 i;

	for (i = 0; i < profile->nr_records; i++)
		if (profile->records[i].kind & (BT_FROM_OUTSIDE | BT_TO_OUTSIDE))
			return true;
	return false;
}

static size_t max_rows(const struct bt_view *view)
{
	const struct bt_profile *profile = view->profile;

	if (view->kind == BT_VIEW_CALLS && view->filtered)
		return 2 * profile->nr_records + profile->nr_symbols;
	return view->kind == BT_VIEW_FUNCTIONS ? profile->nr_symbols : profile->nr_records;
}

int bt_view_build(struct bt_view *view, enum bt_view_kind kind, const struct bt_profile *profile)
{
	const struct view_type *type = &types[kind];
	u32 i;

	*view = (struct bt_view){ .kind = kind, .profile = profile };
	view->filtered = is_filtered(profile);
	if (!profile->nr_records)
		return 0;
	view->functions = bt_functions_build(profile);
	view->rows = kvcalloc(max_rows(view), sizeof(*view->rows), GFP_KERNEL);
	if (!view->functions || !view->rows) {
		bt_view_free(view);
		return -ENOMEM;
	}

	for (i = 0; i < profile->nr_records; i++) {
		const struct event e = {
			.record = &profile->records[i],
			.kind = profile->records[i].kind & BT_KIND_MASK,
			.from = &view->functions[profile->ends[i].from],
			.to = &view->functions[profile->ends[i].to],
		};

		if (!(e.record->kind & BT_IN_THUNK))
			type->add(view, &e);
	}
	type->finish(view);
	if (type->most_first)
		sort_rows(view, by_count);
	return 0;
}

void bt_view_free(struct bt_view *view)
{
	kvfree(view->functions);
	kvfree(view->rows);
	*view = (struct bt_view){};
}

void bt_view_show_columns(struct seq_file *m, const struct bt_view *view)
{
	seq_printf(m, "# %s\n", types[view->kind].columns);
}

void bt_view_show_row(struct seq_file *m, const struct bt_view *view, size_t row)
{
	types[view->kind].show(m, &view->rows[row]);
	seq_putc(m, '\n');
}
