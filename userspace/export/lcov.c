// SPDX-License-Identifier: GPL-2.0
/* A tracefile, as geninfo(1) describes it. */
#include "coverage.h"
#include "export.h"
#include "lib/program.h"

static void show_functions(const struct bt_covered_file *file)
{
	size_t hit = 0;

	for (size_t i = 0; i < file->nr_functions; i++) {
		printf("FN:%u,", file->functions[i].line);
		bt_put_tame(file->functions[i].name, ",<>&\"");
	}
	for (size_t i = 0; i < file->nr_functions; i++) {
		printf("FNDA:%llu,", file->functions[i].calls);
		bt_put_tame(file->functions[i].name, ",<>&\"");
		hit += !!file->functions[i].calls;
	}
	printf("FNF:%zu\nFNH:%zu\n", file->nr_functions, hit);
}

/* Each instruction is a block, whose branch 0 is taken and 1 is not. */
static void show_branches(const struct bt_covered_file *file)
{
	size_t hit = 0, block = 0;

	for (size_t i = 0; i < file->nr_branches; i++) {
		const struct bt_covered_branch *branch = &file->branches[i];

		block = i && branch[-1].line == branch->line ? block + 1 : 0;
		for (int way = 0; way < 2; way++) {
			printf("BRDA:%u,%zu,%d,", branch->line, block, way);
			if (branch->row)
				printf("%llu\n", branch->row->count[way]);
			else
				puts("-");
			hit += branch->row && branch->row->count[way];
		}
	}
	printf("BRF:%zu\nBRH:%zu\n", 2 * file->nr_branches, hit);
}

static void show_lines(const struct bt_covered_file *file)
{
	size_t hit = 0;

	for (size_t i = 0; i < file->nr_lines; i++) {
		printf("DA:%u,%llu\n", file->lines[i].line, file->lines[i].count);
		hit += !!file->lines[i].count;
	}
	printf("LF:%zu\nLH:%zu\n", file->nr_lines, hit);
}

void bt_export_lcov(const struct bt_book *book)
{
	const struct bt_text *missing = NULL;
	struct bt_coverage coverage;
	size_t nr_missing = 0;

	bt_coverage_make(&coverage, book, true);
	if (!coverage.nr_files)
		bt_die("%s: lcov needs debug information, and none of its code has any",
		       book->capture->path);
	for (size_t i = 0; i < coverage.nr_files; i++) {
		const struct bt_covered_file *file = &coverage.files[i];

		if (!file->text->found && !nr_missing++)
			missing = file->text;
		fputs("TN:\nSF:", stdout);
		bt_put_tame(file->path, "");
		show_functions(file);
		show_branches(file);
		show_lines(file);
		puts("end_of_record");
	}
	if (coverage.unplaced)
		bt_warn("left out, having no lines: code that ran %llu instructions",
			coverage.unplaced);
	if (missing)
		bt_warn("%zu of %zu source files are missing, such as %s; give --source, or %s",
			nr_missing, coverage.nr_files, missing->path,
			"genhtml --ignore-errors source");
	bt_coverage_free(&coverage);
}
