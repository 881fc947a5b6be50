// SPDX-License-Identifier: GPL-2.0
/*
 * What LLVM's tools would distil from samples of the last branch record: ranges of code that
 * ran straight through, and the branches that were taken between them.
 */
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <stdlib.h>

#include "export.h"
#include "lib/program.h"
#include "source/bisect.h"

/* For code of another file. llvm-profgen has this value for it, and no function lies there. */
#define FOREIGN	1

struct pair {
	u64 from, to, count;
};

struct pairs {
	struct pair *of;
	size_t nr;
};

struct linked {
	const struct bt_profile *profile;
	struct bt_origin *origin;
	struct bt_function *functions;
	bool *is_ours;			/* by symbol */
};

static void open_linked(struct linked *linked, struct bt_lines *lines, const char *path)
{
	const struct bt_profile *profile = &lines->capture->profile;

	*linked = (struct linked){
		.profile = profile,
		.functions = bt_need(bt_functions_build(profile)),
		.is_ours = bt_need(calloc(profile->nr_symbols, sizeof(*linked->is_ours))),
	};
	for (u32 i = 0; i < profile->nr_symbols; i++) {
		const struct bt_function *function = &linked->functions[i];

		if (path)
			linked->is_ours[i] = function->symbol->is_file &&
					     !strcmp(function->name, path);
		else
			linked->is_ours[i] = !function->symbol->is_file && *function->name &&
					     !*function->module;
		if (linked->is_ours[i] && !linked->origin)
			linked->origin = bt_origin_of(lines, function);
	}
	if (!linked->origin)
		bt_die("%s: no code of %s ran", lines->capture->path, path ?: "the kernel");
	if (!linked->origin->code || linked->origin->is_ambiguous) {
		bt_origin_tell(lines, linked->origin);
		bt_die("this format needs the file that ran, for its addresses");
	}
}

static void close_linked(struct linked *linked)
{
	free(linked->functions);
	free(linked->is_ours);
}

static u64 address_of(const struct linked *linked, u32 symbol, u64 ip)
{
	const struct bt_function *function = &linked->functions[symbol];
	u64 address;

	if (linked->is_ours[symbol] &&
	    bt_origin_locate(linked->origin, function, ip - function->symbol->start, &address))
		return address;
	return FOREIGN;
}

static void add(struct pairs *pairs, u64 from, u64 to, u64 count)
{
	if (from != FOREIGN || to != FOREIGN)
		*bt_append(&pairs->of, &pairs->nr) = (struct pair){ from, to, count };
}

/* From the first instruction of a run to the one that is @last bytes further. */
static void add_range(struct pairs *pairs, u64 from, u64 last, u64 count)
{
	if (from != FOREIGN)
		add(pairs, from, from + last, count);
}

static int by_addresses(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return bt_compare(a->from, b->from) ?: bt_compare(a->to, b->to);
}

static void merge(struct pairs *pairs)
{
	size_t kept = 0;

	bt_sort(pairs->of, pairs->nr, by_addresses);
	for (size_t i = 0; i < pairs->nr; i++) {
		if (kept && !by_addresses(&pairs->of[kept - 1], &pairs->of[i]))
			pairs->of[kept - 1].count += pairs->of[i].count;
		else
			pairs->of[kept++] = pairs->of[i];
	}
	pairs->nr = kept;
}

/* Frees @pairs. */
static void show_profgen(struct pairs *pairs, const char *arrow, u64 base)
{
	merge(pairs);
	printf("%zu\n", pairs->nr);
	for (size_t i = 0; i < pairs->nr; i++)
		printf("%llx%s%llx:%llu\n", pairs->of[i].from - base, arrow, pairs->of[i].to - base,
		       pairs->of[i].count);
	free(pairs->of);
}

/* The compiler wants to know the callee, not the thunk or the padding on the way there. */
static void add_seen_through(struct pairs *branches, const struct linked *linked, u32 index)
{
	const struct bt_record *record = &linked->profile->records[index];
	struct bt_ends ends = linked->profile->ends[index];
	const struct bt_function *target = &linked->functions[ends.to];
	enum bt_kind kind = record->kind & BT_KIND_MASK;
	u64 to = record->to;

	if (kind == BT_NOT_TAKEN || kind == BT_ENTRY ||
	    (record->kind & (BT_INTO_THUNK | BT_IN_THUNK)))
		return;
	if (target->is_padding)
		to = target->symbol->start + target->symbol->size;
	to = address_of(linked, ends.to, to);
	if (to != FOREIGN)
		add(branches, address_of(linked, ends.from, record->from), to, record->count);
}

void bt_export_profgen(struct bt_lines *lines, const char *path)
{
	struct pairs ranges = {}, branches = {};
	struct linked linked;
	u64 base;

	open_linked(&linked, lines, path);
	for (u32 i = 0; i < linked.profile->nr_records; i++) {
		const struct bt_record *record = &linked.profile->records[i];

		if (bt_is_run(record))
			add_range(&ranges,
				  address_of(&linked, linked.profile->ends[i].from, record->from),
				  __fls(bt_run_starts(record)), record->count);
		else
			add_seen_through(&branches, &linked, i);
	}
	base = ALIGN_DOWN(bt_binary_text_segment(linked.origin->code), SZ_4K);
	show_profgen(&ranges, "-", base);
	show_profgen(&branches, "->", base);
	close_linked(&linked);
}

/* Frees @pairs. */
static void show_bolt(struct pairs *pairs, char type, const char *end)
{
	merge(pairs);
	for (size_t i = 0; i < pairs->nr; i++)
		printf("%c %llx %llx %llu%s\n", type, pairs->of[i].from, pairs->of[i].to,
		       pairs->of[i].count, end);
	free(pairs->of);
}

/* BOLT would complain of ranges outside functions, as in the PLT. */
static void add_range_in_function(struct pairs *pairs, const struct linked *linked, u64 from,
				  u64 last, u64 count)
{
	if (bt_binary_label_at(linked->origin->binary, from))
		add_range(pairs, from, last, count);
}

/* How far a record goes on without a jump; false if it is of another kind. */
static bool goes_straight(const struct bt_record *record, u64 *last)
{
	switch (record->kind & BT_KIND_MASK) {
	case BT_RUN:
		*last = __fls(bt_run_starts(record));
		return true;
	case BT_RUN_OPEN:
		*last = fls64(record->to);
		return true;
	case BT_NOT_TAKEN:
		*last = record->to - record->from;
		return true;
	default:
		return false;
	}
}

/*
 * BOLT counts the borders of basic blocks that a range crosses. For a range of type f, it also
 * counts the one at the start, if that follows a call.
 */
void bt_export_bolt(struct bt_lines *lines, const char *path)
{
	struct pairs branches = {}, ranges = {}, returns = {};
	struct linked linked;

	open_linked(&linked, lines, path);
	for (u32 i = 0; i < linked.profile->nr_records; i++) {
		const struct bt_record *record = &linked.profile->records[i];
		struct bt_ends ends = linked.profile->ends[i];
		enum bt_kind kind = record->kind & BT_KIND_MASK;
		u64 from = address_of(&linked, ends.from, record->from), to, last;

		if (goes_straight(record, &last)) {
			add_range_in_function(&ranges, &linked, from, last, record->count);
		} else if (kind <= BT_RETURN || kind == BT_TAKEN_OUT) {
			to = address_of(&linked, ends.to, record->to);
			add(&branches, from, to, record->count);
			if (kind == BT_RETURN)
				add_range_in_function(&returns, &linked, to, 0, record->count);
		}
	}
	show_bolt(&branches, 'B', " 0");
	show_bolt(&ranges, 'F', "");
	show_bolt(&returns, 'f', "");
	close_linked(&linked);
}
