// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "arrange.h"
#include "bits.h"
#include "lib/program.h"
#include "plan.h"
#include "view/function.h"

/* A smaller gap after a function is taken to be alignment, which a new link will have too. */
#define MAX_PADDING	64

struct place {
	struct bt_piece piece;
	const struct bt_entry *entry;	/* NULL if it cannot move */
	u64 within;
};

struct bt_plan_run {
	struct place *places;
	size_t nr_places;
	u32 nr_intervals;
};

static int by_name(const void *left, const void *right)
{
	const struct bt_entry *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static struct bt_entry *find_entry(const struct bt_plan *plan, const char *name)
{
	struct bt_entry key = { (char *)name }, **known = tfind(&key, &plan->by_name, by_name);

	return known ? *known : NULL;
}

static struct bt_entry *find_or_add_entry(struct bt_plan *plan, const char *name)
{
	struct bt_entry *entry = bt_need(calloc(1, sizeof(*entry))), **known;

	entry->name = (char *)name;
	known = bt_need(tsearch(entry, &plan->by_name, by_name));
	if (*known != entry) {
		free(entry);
		return *known;
	}
	entry->name = bt_need(strdup(name));
	entry->id = plan->nr_entries;
	*bt_append(&plan->entries, &plan->nr_entries) = entry;
	return entry;
}

/* Returns, to free(), the entry of each symbol: NULL if no function of its name has run. */
static struct bt_entry **find_entries(struct bt_plan *plan, const struct bt_usage *usage)
{
	struct bt_entry **entries = bt_need(calloc(usage->nr_symbols, sizeof(*entries)));

	for (size_t n = 0; n < usage->nr_pieces; n++) {
		u32 i = usage->pieces[n].symbol;
		const char *name = usage->strings + usage->symbols[i].name;

		if (i != BT_NO_SYMBOL && !entries[i])
			entries[i] = find_or_add_entry(plan, name);
	}
	for (u32 i = BT_NO_SYMBOL + 1; i < usage->nr_symbols; i++)
		if (!entries[i])
			entries[i] = find_entry(plan, usage->strings + usage->symbols[i].name);
	return entries;
}

static u64 padded_size(const struct bt_usage *usage, u32 i)
{
	const struct bt_symbol *symbol = &usage->symbols[i];
	u64 gap = i + 1 < usage->nr_symbols ? symbol[1].start - symbol->start - symbol->size : 0;

	return symbol->size + (gap < MAX_PADDING ? gap : 0);
}

/* Returns, to free(), where each symbol lies within its entry. */
static u64 *line_up_namesakes(const struct bt_plan *plan, const struct bt_usage *usage,
			      struct bt_entry **entries)
{
	u64 *within = bt_need(calloc(usage->nr_symbols, sizeof(*within)));

	for (u32 i = 0; i < usage->nr_symbols; i++) {
		struct bt_entry *entry = entries[i];

		if (!entry)
			continue;
		within[i] = entry->run == plan->nr_runs ? entry->filled : 0;
		entry->run = plan->nr_runs;
		entry->filled = within[i] + padded_size(usage, i);
		entry->size = max(entry->size, entry->filled);
	}
	return within;
}

void bt_plan_add(struct bt_plan *plan, struct bt_usage *usage)
{
	struct bt_plan_run *run = bt_append(&plan->runs, &plan->nr_runs);
	struct bt_entry **entries = find_entries(plan, usage);
	u64 *within = line_up_namesakes(plan, usage, entries);

	for (size_t i = 0; i < usage->nr_aliases; i++) {
		struct bt_entry *entry = entries[usage->aliases[i].symbol];

		if (entry)
			*bt_append(&entry->aliases, &entry->nr_aliases) =
				bt_need(strdup(usage->aliases[i].name));
	}
	run->nr_intervals = usage->nr_intervals;
	for (size_t i = 0; i < usage->nr_pieces; i++) {
		const struct bt_piece *piece = &usage->pieces[i];

		*bt_append(&run->places, &run->nr_places) = (struct place){
			.piece = *piece,
			.entry = entries[piece->symbol],
			.within = within[piece->symbol] + piece->address -
				  usage->symbols[piece->symbol].start,
		};
	}
	usage->nr_pieces = 0;
	free(within);
	free(entries);
}

/* Each run's intervals start at a word of their own. Returns *@words for each entry, to free(). */
static u64 *join_bits(const struct bt_plan *plan, size_t *words)
{
	size_t first = 0;
	u64 *bits;

	*words = 0;
	for (size_t i = 0; i < plan->nr_runs; i++)
		*words += bt_bits_words(plan->runs[i].nr_intervals);
	bits = bt_need(calloc(plan->nr_entries * *words + 1, sizeof(*bits)));
	for (const struct bt_plan_run *run = plan->runs; run < plan->runs + plan->nr_runs; run++) {
		for (size_t i = 0; i < run->nr_places; i++) {
			const struct place *place = &run->places[i];

			if (place->entry)
				bt_bits_or(bits + place->entry->id * *words + first,
					   place->piece.bits, bt_bits_words(run->nr_intervals));
		}
		first += bt_bits_words(run->nr_intervals);
	}
	return bits;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void bt_plan_make(struct bt_plan *plan)
{
	size_t nr = plan->nr_entries, words;
	struct bt_entry **sorted = bt_need(calloc(nr + 1, sizeof(*sorted)));
	struct bt_item *items = bt_need(calloc(nr + 1, sizeof(*items)));
	u64 *bits = join_bits(plan, &words), offset = 0;

	for (size_t i = 0; i < nr; i++)
		items[i] = (struct bt_item){ bits + i * words, plan->entries[i]->size, i };
	bt_arrange(items, nr, words);
	for (size_t i = 0; i < nr; i++) {
		struct bt_entry *entry = plan->entries[items[i].id];

		if (entry->nr_aliases)
			qsort(entry->aliases, entry->nr_aliases, sizeof(*entry->aliases), by_text);
		entry->offset = offset;
		offset += entry->size;
		sorted[i] = entry;
	}
	free(plan->entries);
	plan->entries = sorted;
	free(bits);
	free(items);
}

/* Part of a piece, on one page. */
struct visit {
	u64 page;
	const u64 *bits;
};

static int by_page(const void *left, const void *right)
{
	const struct visit *a = left, *b = right;

	return bt_compare(a->page, b->page);
}

static struct visit *list_visits(const struct bt_plan_run *run, bool after, size_t *nr)
{
	struct visit *visits = NULL;

	for (size_t i = 0; i < run->nr_places; i++) {
		const struct place *place = &run->places[i];
		bool moves = after && place->entry;
		u64 start = moves ? place->entry->offset + place->within : place->piece.address;
		u64 last = start % BT_PAGE_SIZE + place->piece.size - 1;
		/* What moves gets pages of its own, beyond all others. */
		u64 page = start / BT_PAGE_SIZE + (moves ? BIT_ULL(63) : 0);

		for (u64 n = 0; n <= last / BT_PAGE_SIZE; n++)
			*bt_append(&visits, nr) = (struct visit){ page + n, place->piece.bits };
	}
	if (*nr)
		qsort(visits, *nr, sizeof(*visits), by_page);
	return visits;
}

static void count_pages(const struct bt_plan_run *run, bool after, struct bt_pages *pages)
{
	size_t words = bt_bits_words(run->nr_intervals), nr = 0;
	u64 *bits = bt_need(calloc(words + 1, sizeof(*bits)));
	struct visit *visits = list_visits(run, after, &nr);

	for (size_t i = 0; i < nr; i++) {
		bt_bits_or(bits, visits[i].bits, words);
		if (i + 1 < nr && visits[i + 1].page == visits[i].page)
			continue;
		for (size_t n = 0; bt_bits_seek(bits, words, &n); n++) {
			pages[n].before += !after;
			pages[n].after += after;
		}
		memset(bits, 0, words * sizeof(*bits));
	}
	free(visits);
	free(bits);
}

struct bt_pages *bt_plan_pages(const struct bt_plan *plan, size_t run, u32 *nr)
{
	struct bt_pages *pages;

	*nr = plan->runs[run].nr_intervals;
	pages = bt_need(calloc(*nr + 1, sizeof(*pages)));
	count_pages(&plan->runs[run], false, pages);
	count_pages(&plan->runs[run], true, pages);
	return pages;
}

static void free_entry(void *item)
{
	struct bt_entry *entry = item;

	while (entry->nr_aliases)
		free(entry->aliases[--entry->nr_aliases]);
	free(entry->aliases);
	free(entry->name);
	free(entry);
}

void bt_plan_free(struct bt_plan *plan)
{
	for (size_t i = 0; i < plan->nr_runs; i++) {
		for (size_t j = 0; j < plan->runs[i].nr_places; j++)
			free(plan->runs[i].places[j].piece.bits);
		free(plan->runs[i].places);
	}
	tdestroy(plan->by_name, free_entry);
	free(plan->entries);
	free(plan->runs);
}
