// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>

#include "annotator.h"
#include "bisect.h"

#define COUNT_WIDTH	12
#define LINE_WIDTH	6
#define TAB_WIDTH	8
/* A longer stretch of lines without code is left out. */
#define MAX_CONTEXT	60

static void show_bars(struct seq_file *m, unsigned int depth)
{
	while (depth--)
		seq_puts(m, "| ");
}

/* The start of a row that has no count. */
static void show_margin(struct seq_file *m, unsigned int depth, int indent)
{
	seq_printf(m, "%*s", COUNT_WIDTH + LINE_WIDTH + 3, "");
	show_bars(m, depth);
	seq_printf(m, "%*s", indent, "");
}

static void show_fork(struct seq_file *m, const struct bt_row *row, unsigned int depth, int indent)
{
	show_margin(m, depth, indent);
	seq_printf(m, "^ taken %llu, not-taken %llu at ", row->count[0], row->count[1]);
	bt_site_show(m, row->function, row->offset);
	seq_putc(m, '\n');
}

/* Tabs would stop at other columns than the author saw. Returns the indent. */
static int show_source(struct seq_file *m, const char *text)
{
	int column = 0, indent = -1;

	for (size_t length; *text; text += length) {
		int width = *text == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 0;

		length = width ? 1 : strcspn(text, "\t");
		if (indent < 0 && !width && strspn(text, " ") < length)
			indent = column + strspn(text, " ");
		seq_printf(m, "%*.*s", width, width ? 0 : (int)length, text);
		column += width ?: (int)length;
	}
	return max(indent, 0);
}

/* Inlined code loses its own indent, to stay on the screen. */
static int show_text(struct bt_annotator *annotator, const struct bt_place *place,
		     unsigned int depth)
{
	const char *text = bt_lines_text(annotator->lines, place);
	struct seq_file *m = annotator->m;
	int indent = 0;

	seq_printf(m, " %*u%s", LINE_WIDTH, place->line, depth || (text && *text) ? "  " : "");
	show_bars(m, depth);
	if (text)
		indent = show_source(m, text + (depth ? strspn(text, " \t") : 0));
	else
		annotator->missing = annotator->missing ?: place->file;
	seq_putc(m, '\n');
	return indent;
}

/* The lines without code from @from's on, up to line @end. */
static void show_context(struct bt_annotator *annotator, struct bt_place from, u32 end)
{
	if (!from.line || from.line >= end || !bt_lines_text(annotator->lines, &from))
		return;
	if (end - from.line > MAX_CONTEXT) {
		show_margin(annotator->m, 0, 0);
		seq_puts(annotator->m, "...\n");
		return;
	}
	for (; from.line < end; from.line++) {
		seq_printf(annotator->m, "%*s", COUNT_WIDTH, "-");
		show_text(annotator, &from, 0);
	}
}

static void show_line(struct bt_annotator *annotator, const struct bt_line_count *line,
		      unsigned int depth)
{
	size_t nr;
	const struct bt_fork *forks = bt_page_forks(&annotator->page, &line->place, &nr);
	int indent;

	seq_printf(annotator->m, "%*llu", COUNT_WIDTH, line->count);
	indent = show_text(annotator, &line->place, depth);
	for (size_t i = 0; i < nr; i++)
		show_fork(annotator->m, forks[i].row, depth, indent);
}

/* @file is the one that the reader has been told of. */
static void show_routine(struct bt_annotator *annotator, const struct bt_routine *routine,
			 const struct bt_text *file, unsigned int depth)
{
	const struct bt_line_count *lines = annotator->page.lines;
	size_t nr = annotator->page.nr_lines, key = bt_routine_key(routine);
	size_t at = bt_count_while(i, nr, bt_routine_key(lines[i].place.routine) < key);
	u32 next = routine && routine->file == file ? routine->line : 0;
	struct seq_file *m = annotator->m;

	for (; at < nr && lines[at].place.routine == routine; at++) {
		const struct bt_line_count *line = &lines[at];

		if (line->callee) {
			if (line->count)
				show_routine(annotator, line->callee, NULL, depth + 1);
			continue;
		}
		if (line->place.file != file) {
			show_margin(m, depth, 0);
			if (depth)
				bt_routine_show(m, routine);
			file = line->place.file;
			seq_printf(m, "%sin %s\n", depth ? "() " : "", file->name);
			next = 0;
		}
		if (!depth)
			show_context(annotator, (struct bt_place){ line->place.file, next },
				     line->place.line);
		next = line->place.line + 1;
		show_line(annotator, line, depth);
	}
}

static void show_title(struct seq_file *m, const struct bt_sheet *sheet)
{
	const struct bt_account *first = sheet->accounts[0];

	seq_putc(m, '\n');
	bt_function_show(m, first->function);
	if (sheet->start)
		seq_printf(m, " in %s", sheet->start->file->name);
	seq_printf(m, ": calls %llu, instructions %llu\n", first->calls, sheet->instructions);
}

static void show_lines(struct bt_annotator *annotator, const struct bt_sheet *sheet)
{
	const struct bt_page *page = &annotator->page;
	const struct bt_fork *forks;
	size_t nr;

	bt_page_fill(&annotator->page, sheet, false);
	for (size_t i = 0; i < page->nr_lines; i++) {
		const struct bt_place *place = &page->lines[i].place;

		if (!bt_place_caller(place) &&
		    (!i || place->routine != page->lines[i - 1].place.routine))
			show_routine(annotator, place->routine, i ? NULL : sheet->start->file, 0);
	}
	forks = bt_page_forks(page, NULL, &nr);
	if (forks)
		seq_printf(annotator->m, "%*s %*s\n", COUNT_WIDTH, "-", LINE_WIDTH, "?");
	for (size_t i = 0; i < nr; i++)
		show_fork(annotator->m, forks[i].row, 0, 0);
}

/* A row is some instructions that ran one after another, equally often. */
static void show_offsets(struct seq_file *m, struct bt_account *account)
{
	size_t nr, branch = 0, first = 0;
	struct bt_step_count *steps = bt_account_steps(&account, 1, &nr);

	for (size_t i = 0; i < nr; i++) {
		u64 offset = steps[i].address - account->address;
		u64 start = steps[first].address - account->address;
		bool forks = branch < account->nr_branches && offset < -(u64)BT_RUN_MAX &&
			     account->branches[branch]->offset <= offset;

		if (!forks && i + 1 < nr && steps[i + 1].count == steps[i].count &&
		    steps[i + 1].address == steps[i].address + steps[i].size)
			continue;
		seq_printf(m, "%*llu %*s  ", COUNT_WIDTH, steps[i].count, LINE_WIDTH, "?");
		if (start >= -(u64)BT_RUN_MAX)
			seq_puts(m, "padding");
		else
			bt_site_show(m, account->function, start);
		seq_printf(m, ", instructions %zu\n", i + 1 - first);
		first = i + 1;
		if (forks)
			show_fork(m, account->branches[branch++], 0, 0);
	}
	while (branch < account->nr_branches)
		show_fork(m, account->branches[branch++], 0, 0);
	free(steps);
}

void bt_annotate_sheet(struct bt_annotator *annotator, const struct bt_sheet *sheet)
{
	show_title(annotator->m, sheet);
	if (sheet->start)
		show_lines(annotator, sheet);
	else
		show_offsets(annotator->m, sheet->accounts[0]);
}

static void show_copy(struct bt_annotator *annotator, const struct bt_sheet *sheet,
		      const struct bt_line_count *call)
{
	const struct bt_routine *routine = call->callee;
	struct seq_file *m = annotator->m;

	seq_putc(m, '\n');
	bt_routine_show(m, routine);
	seq_printf(m, " in %s, inlined into ", routine->file ? routine->file->name : "?");
	bt_function_show(m, sheet->accounts[0]->function);
	seq_printf(m, " at %s:%u: calls %llu\n", call->place.file->name, call->place.line,
		   call->count);
	show_routine(annotator, routine, routine->file, 0);
}

size_t bt_annotate_inlined(struct bt_annotator *annotator, const struct bt_sheet *sheet,
			   bool (*is_wanted)(const void *ctx, const char *name), const void *ctx)
{
	size_t nr = 0;

	if (!sheet->start)
		return 0;
	bt_page_fill(&annotator->page, sheet, false);
	for (size_t i = 0; i < annotator->page.nr_lines; i++) {
		const struct bt_line_count *line = &annotator->page.lines[i];

		if (!line->callee || !line->count || !is_wanted(ctx, line->callee->name))
			continue;
		if (annotator->m)
			show_copy(annotator, sheet, line);
		nr++;
	}
	return nr;
}
