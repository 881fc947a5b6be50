// SPDX-License-Identifier: GPL-2.0
/* From the counts of instructions to those of lines. */
#include <linux/kernel.h>
#include <stdlib.h>

#include "bisect.h"
#include "flow.h"
#include "ild/x86.h"
#include "lib/program.h"
#include "sheet.h"

/* How often statements began on a line, in all of its copies in one function. */
struct beginning {
	size_t file;
	u32 line;
	u64 count;
};

struct filler {
	struct bt_page *page;
	const struct bt_sheet *sheet;
	struct bt_step_count *steps;
	size_t nr_steps;
	struct bt_flow flow;
	struct beginning *beginnings;
	size_t nr_beginnings;
};

static size_t file_key(const struct bt_place *place)
{
	return place->routine && place->file == place->routine->file ? 0 : place->file->number + 1;
}

int bt_place_compare(const struct bt_place *a, const struct bt_place *b)
{
	if (!a || !b)
		return !a - !b;
	return bt_compare(bt_routine_key(a->routine), bt_routine_key(b->routine)) ?:
	       bt_compare(file_key(a), file_key(b)) ?: bt_compare(a->line, b->line);
}

static struct bt_line_count *add_part(struct bt_page *page, const struct bt_place *place, u32 block)
{
	struct bt_line_count *part = bt_append(&page->lines, &page->nr_lines);

	part->place = *place;
	part->block = block;
	return part;
}

/* Code that never ran comes last, and needs no part of its own. */
static struct bt_line_count *call_of(struct bt_page *page, const struct bt_routine *callee,
				     u32 block, u64 count)
{
	size_t *hint;

	while (page->nr_routines <= callee->number)
		bt_append(&page->call_of, &page->nr_routines);
	hint = &page->call_of[callee->number];
	if (*hint >= page->nr_lines || page->lines[*hint].callee != callee)
		add_part(page, &callee->call, block);
	else if (!count || page->lines[*hint].block == block)
		return &page->lines[*hint];
	*hint = page->nr_lines;
	add_part(page, &callee->call, block)->callee = callee;
	return &page->lines[*hint];
}

static void add_to_part(struct bt_line_count *part, const struct bt_step_count *step)
{
	part->count = max(part->count, step->count);
	part->branches += step->is_branch ? step->count : 0;
	part->is_entry |= part->callee && step->address == part->callee->entry;
}

static void add_code(struct bt_page *page, const struct bt_step_count *step, u32 block)
{
	struct bt_line_count *part = page->nr_lines ? &page->lines[page->nr_lines - 1] : NULL;
	const struct bt_place *place = step->place;

	if (!part || part->callee || part->block != block || bt_place_compare(&part->place, place))
		part = add_part(page, place, block);
	add_to_part(part, step);
	for (; bt_place_caller(place); place = bt_place_caller(place))
		add_to_part(call_of(page, place->routine, block, step->count), step);
}

static void add_fork(struct bt_page *page, const struct bt_sheet *sheet, u64 address,
		     const struct bt_row *row)
{
	const struct bt_stretch *stretch = bt_places_find(sheet->origin->places, address,
							  address + 1);

	*bt_append(&page->forks, &page->nr_forks) =
		(struct bt_fork){ address, stretch ? &stretch->place : NULL, row };
}

static void add_idle_forks(struct bt_page *page, const struct bt_sheet *sheet,
			   struct bt_extent extent)
{
	const struct bt_origin *origin = sheet->origin;
	const u8 *code = NULL;
	struct bt_insn insn;
	size_t size;

	if (origin->code)
		code = bt_binary_code(origin->code, extent.start, &size);
	for (u64 at = 0; code && at < extent.end - extent.start; at += insn.len) {
		if (bt_x86_decode(&insn, code + at, size - at, extent.start + at,
				  origin->code->is_32_bit ? BT_X86_32 : BT_X86_64))
			return;
		if (insn.class == BT_INSN_COND)
			add_fork(page, sheet, extent.start + at, NULL);
	}
}

static u64 count_at(const struct filler *filler, u64 address)
{
	const struct bt_step_count *steps = filler->steps;
	size_t nr = bt_count_while(i, filler->nr_steps, steps[i].address <= address);

	return nr && address - steps[nr - 1].address < steps[nr - 1].size ? steps[nr - 1].count : 0;
}

static void add_extent(struct filler *filler, struct bt_extent extent, bool with_idle)
{
	struct bt_places *places = filler->sheet->origin->places;
	const struct bt_statement *statement;
	const struct bt_stretch *stretch;
	size_t nr;

	for (u64 at = extent.start; (stretch = bt_places_find(places, at, extent.end));
	     at = stretch->end) {
		const struct bt_step_count idle = { .place = &stretch->place };

		if (!count_at(filler, stretch->start))
			add_code(filler->page, &idle, 0);
	}
	for (statement = bt_places_statements(places, extent, &nr); nr--; statement++)
		*bt_append(&filler->beginnings, &filler->nr_beginnings) = (struct beginning){
			statement->file->number, statement->line,
			count_at(filler, statement->address)
		};
	if (with_idle)
		add_idle_forks(filler->page, filler->sheet, extent);
}

static int by_beginning(const void *left, const void *right)
{
	const struct beginning *a = left, *b = right;

	return bt_compare(a->file, b->file) ?: bt_compare(a->line, b->line);
}

static void merge_beginnings(struct filler *filler)
{
	struct beginning *all = filler->beginnings;
	size_t kept = 0;

	bt_sort(all, filler->nr_beginnings, by_beginning);
	for (size_t i = 0; i < filler->nr_beginnings; i++) {
		if (kept && !by_beginning(&all[kept - 1], &all[i]))
			all[kept - 1].count += all[i].count;
		else
			all[kept++] = all[i];
	}
	filler->nr_beginnings = kept;
}

static const struct beginning *beginning_of(const struct filler *filler,
					    const struct bt_place *place)
{
	const struct beginning key = { place->file->number, place->line };

	return !filler->nr_beginnings ? NULL :
	       bsearch(&key, filler->beginnings, filler->nr_beginnings, sizeof(key), by_beginning);
}

static int by_line(const struct bt_line_count *a, const struct bt_line_count *b)
{
	return bt_place_compare(&a->place, &b->place) ?:
	       bt_compare(bt_routine_key(a->callee), bt_routine_key(b->callee));
}

static int by_line_and_block(const void *left, const void *right)
{
	const struct bt_line_count *a = left, *b = right;

	return by_line(a, b) ?: bt_compare(a->block, b->block);
}

/*
 * Of an inlined call, only the first part and the entry cannot be in a loop of its own.
 * Compilers run code ahead of its time, such as loading an error number before the check.
 * They do not do so with a branch, nor do they move the start of the statement.
 */
static u64 count_of(struct filler *filler, const struct bt_line_count *parts, size_t nr)
{
	const struct beginning *beginning = beginning_of(filler, &parts->place);
	u64 count = 0, first = 0, branches = 0;

	for (size_t i = 0; i < nr; i++) {
		first = first ?: parts[i].count;
		if (!parts[i].callee || parts[i].is_entry)
			count = max(count, parts[i].count);
		branches += parts[i].branches;
	}
	if (parts->callee)
		branches = min(branches, first);
	count = max(count, first);
	count = max(count, bt_flow_passes(&filler->flow, parts, nr));
	return beginning ? min(count, max(beginning->count, branches)) : count;
}

static void merge_lines(struct filler *filler)
{
	struct bt_page *page = filler->page;
	struct bt_line_count *lines = page->lines, *line = NULL;
	size_t kept = 0;

	bt_sort(lines, page->nr_lines, by_line_and_block);
	for (size_t first = 0, end = 0; first < page->nr_lines; first = end) {
		u64 count;

		while (end < page->nr_lines && !by_line(&lines[first], &lines[end]))
			end++;
		count = count_of(filler, &lines[first], end - first);
		lines[kept] = lines[first];
		lines[kept].count = count;
		if (lines[kept].callee)
			line->count = max(line->count, count);
		else
			line = &lines[kept];
		kept++;
	}
	page->nr_lines = kept;
}

const struct bt_fork *bt_page_forks(const struct bt_page *page, const struct bt_place *place,
				    size_t *nr)
{
	const struct bt_fork *forks = page->forks;
	size_t all = page->nr_forks;
	size_t first = bt_count_while(i, all, bt_place_compare(forks[i].place, place) < 0);

	*nr = bt_count_while(i, all - first, !bt_place_compare(forks[first + i].place, place));
	return *nr ? &forks[first] : NULL;
}

/*
 * Nothing tells whether a line ran that begins no statement, or whose statement began while none
 * of its code ran. And GCC has the padding after a jump in one routine and on a line of another.
 */
static bool is_doubtful(const struct filler *filler, const struct bt_line_count *line)
{
	const struct beginning *beginning = beginning_of(filler, &line->place);
	const struct bt_routine *routine = line->place.routine;

	if (beginning ? beginning->count && !line->count : filler->nr_beginnings)
		return true;
	return !line->count && routine && routine->file &&
	       (line->place.file != routine->file || line->place.line < routine->line);
}

static void drop_doubtful(struct filler *filler)
{
	struct bt_page *page = filler->page;
	size_t kept = 0, nr;

	for (size_t i = 0; i < page->nr_lines; i++) {
		const struct bt_line_count *line = &page->lines[i];

		if (line->callee || (i + 1 < page->nr_lines && line[1].callee) ||
		    !is_doubtful(filler, line) || bt_page_forks(page, &line->place, &nr))
			page->lines[kept++] = *line;
	}
	page->nr_lines = kept;
}

static int by_site(const void *left, const void *right)
{
	const struct bt_fork *a = left, *b = right;

	return bt_place_compare(a->place, b->place) ?: bt_compare(a->address, b->address) ?:
	       !a->row - !b->row;
}

/* Those that ran were found in the code again. */
static void merge_forks(struct bt_page *page)
{
	size_t kept = 0;

	bt_sort(page->forks, page->nr_forks, by_site);
	for (size_t i = 0; i < page->nr_forks; i++)
		if (page->forks[i].row || !kept ||
		    page->forks[kept - 1].address != page->forks[i].address)
			page->forks[kept++] = page->forks[i];
	page->nr_forks = kept;
}

static void add_what_ran(struct filler *filler)
{
	const struct bt_sheet *sheet = filler->sheet;

	filler->steps = bt_account_steps(sheet->accounts, sheet->nr_accounts, &filler->nr_steps);
	bt_flow_build(&filler->flow, sheet, filler->steps, filler->nr_steps);
	for (size_t i = 0; i < filler->nr_steps; i++)
		if (filler->steps[i].place)
			add_code(filler->page, &filler->steps[i], filler->flow.block_of[i]);
	for (size_t i = 0; i < sheet->nr_accounts; i++) {
		const struct bt_account *account = sheet->accounts[i];

		for (size_t nr = 0; nr < account->nr_branches; nr++)
			add_fork(filler->page, sheet,
				 account->address + account->branches[nr]->offset,
				 account->branches[nr]);
	}
}

void bt_page_fill(struct bt_page *page, const struct bt_sheet *sheet, bool with_idle)
{
	const struct bt_routine *routine = sheet->start->routine;
	const struct bt_label *label = sheet->label;
	struct bt_extent own = { label->address, label->address + label->size };
	struct filler filler = { page, sheet };

	page->nr_lines = 0;
	page->nr_forks = 0;
	add_what_ran(&filler);
	for (size_t i = 0; i < (routine ? routine->nr_extents : 1); i++)
		add_extent(&filler, routine ? routine->extents[i] : own, with_idle);
	merge_beginnings(&filler);
	merge_forks(page);
	merge_lines(&filler);
	drop_doubtful(&filler);

	bt_flow_free(&filler.flow);
	free(filler.beginnings);
	free(filler.steps);
}

void bt_page_free(struct bt_page *page)
{
	free(page->lines);
	free(page->forks);
	free(page->call_of);
}
