// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "coverage.h"
#include "lib/program.h"
#include "source/bisect.h"
#include "source/sheet.h"

/* Until the end, files are by the number of their text. */
static struct bt_covered_file *file_of(struct bt_coverage *coverage, struct bt_text *text)
{
	while (coverage->nr_files <= text->number)
		bt_append(&coverage->files, &coverage->nr_files);
	coverage->files[text->number].text = text;
	return &coverage->files[text->number];
}

/* A line of a header would have thousands of copies of a branch, so they go to the callers. */
static const struct bt_place *home_of(const struct bt_place *place)
{
	const struct bt_text *file = bt_place_outermost(place)->file;

	while (place->file != file)
		place = bt_place_caller(place);
	return place;
}

static void add_function(struct bt_coverage *coverage, const struct bt_sheet *sheet)
{
	struct bt_covered_function function = { sheet->start->line, sheet->label->name };
	struct bt_covered_file *file = file_of(coverage, sheet->start->file);

	for (size_t i = 0; i < sheet->nr_accounts; i++) {
		if (sheet->accounts[i]->address == sheet->label->address) {
			function.name = sheet->accounts[i]->function->name;
			function.calls += sheet->accounts[i]->calls;
		}
	}
	*bt_append(&file->functions, &file->nr_functions) = function;
}

static void add_page(struct bt_coverage *coverage, const struct bt_sheet *sheet,
		     const struct bt_page *page)
{
	struct bt_covered_file *file;

	for (size_t i = 0; i < page->nr_lines; i++) {
		const struct bt_line_count *line = &page->lines[i];

		file = file_of(coverage, line->place.file);
		if (!line->callee)
			*bt_append(&file->lines, &file->nr_lines) =
				(struct bt_covered_line){ line->place.line, line->count };
	}
	for (size_t i = 0; i < page->nr_forks; i++) {
		const struct bt_fork *fork = &page->forks[i];
		const struct bt_place *place = home_of(fork->place ?: sheet->start);

		file = file_of(coverage, place->file);
		*bt_append(&file->branches, &file->nr_branches) = (struct bt_covered_branch){
			place->line, sheet->origin->number, fork->address, fork->row
		};
	}
}

static int by_line(const void *left, const void *right)
{
	const struct bt_covered_line *a = left, *b = right;

	return bt_compare(a->line, b->line);
}

static int by_site(const void *left, const void *right)
{
	const struct bt_covered_branch *a = left, *b = right;

	return bt_compare(a->line, b->line) ?: bt_compare(a->origin, b->origin) ?:
	       bt_compare(a->address, b->address);
}

static int by_name(const void *left, const void *right)
{
	const struct bt_covered_function *a = left, *b = right;

	return strcmp(a->name, b->name) ?: bt_compare(a->line, b->line);
}

static int by_path(const void *left, const void *right)
{
	const struct bt_covered_file *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static void sum_copies(struct bt_covered_file *file)
{
	size_t kept = 0;

	bt_sort(file->lines, file->nr_lines, by_line);
	for (size_t i = 0; i < file->nr_lines; i++) {
		if (kept && file->lines[kept - 1].line == file->lines[i].line)
			file->lines[kept - 1].count += file->lines[i].count;
		else
			file->lines[kept++] = file->lines[i];
	}
	file->nr_lines = kept;

	kept = 0;
	bt_sort(file->functions, file->nr_functions, by_name);
	for (size_t i = 0; i < file->nr_functions; i++) {
		if (kept && !strcmp(file->functions[kept - 1].name, file->functions[i].name))
			file->functions[kept - 1].calls += file->functions[i].calls;
		else
			file->functions[kept++] = file->functions[i];
	}
	file->nr_functions = kept;
	bt_sort(file->branches, file->nr_branches, by_site);
}

static void free_file(struct bt_covered_file *file)
{
	free(file->lines);
	free(file->branches);
	free(file->functions);
}

static void absorb(struct bt_covered_file *file, struct bt_covered_file *other)
{
	for (size_t i = 0; i < other->nr_lines; i++)
		*bt_append(&file->lines, &file->nr_lines) = other->lines[i];
	for (size_t i = 0; i < other->nr_branches; i++)
		*bt_append(&file->branches, &file->nr_branches) = other->branches[i];
	for (size_t i = 0; i < other->nr_functions; i++)
		*bt_append(&file->functions, &file->nr_functions) = other->functions[i];
	free_file(other);
}

/* The kernel and a module may know one header by two paths. */
static void merge_files(struct bt_coverage *coverage, const struct bt_texts *texts)
{
	struct bt_covered_file *files = coverage->files;
	size_t nr = 0, kept = 0;

	for (size_t i = 0; i < coverage->nr_files; i++) {
		if (!files[i].text)
			continue;
		files[i].path = bt_text_path(texts, files[i].text);
		files[nr++] = files[i];
	}
	bt_sort(files, nr, by_path);
	for (size_t i = 0; i < nr; i++) {
		if (kept && !by_path(&files[kept - 1], &files[i]))
			absorb(&files[kept - 1], &files[i]);
		else
			files[kept++] = files[i];
	}
	coverage->nr_files = kept;
}

void bt_coverage_make(struct bt_coverage *coverage, const struct bt_book *book, bool with_idle)
{
	struct bt_page page = {};
	struct bt_sheets sheets;

	*coverage = (struct bt_coverage){};
	bt_sheets_make(&sheets, book, book->accounts, book->nr_accounts, with_idle);
	for (size_t i = 0; i < sheets.nr; i++) {
		const struct bt_sheet *sheet = &sheets.of[i];

		if (!sheet->start) {
			coverage->unplaced += sheet->instructions;
			continue;
		}
		bt_page_fill(&page, sheet, with_idle);
		add_function(coverage, sheet);
		add_page(coverage, sheet, &page);
	}
	bt_page_free(&page);
	bt_sheets_free(&sheets);

	merge_files(coverage, &book->lines->texts);
	for (size_t i = 0; i < coverage->nr_files; i++)
		sum_copies(&coverage->files[i]);
}

void bt_coverage_free(struct bt_coverage *coverage)
{
	for (size_t i = 0; i < coverage->nr_files; i++)
		free_file(&coverage->files[i]);
	free(coverage->files);
}
