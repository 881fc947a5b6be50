// SPDX-License-Identifier: GPL-2.0
/*
 * The input is the records of a profile: of the program $FUZZ_PROGRAM, which has debug
 * information, and of a kernel without any. No record need make sense.
 */
#include <assert.h>
#include <linux/kernel.h>
#include <stdlib.h>

#include "export/export.h"
#include "lib/program.h"
#include "source/annotator.h"
#include "target.h"

#define KERNEL	0xffffffff81000000ULL
#define USER	0x555500000000ULL
#define TEXT	0x1000

struct entry {
	u8 kind, symbols;
	u16 from, to, count;
};

static const char names[] = "\0__pfx_f\0f\0f.cold";

static struct bt_symbol symbols[] = {
	{},
	{ KERNEL, 16, .next = 2, .name = 1 },
	{ KERNEL + 16, 3, .next = 3, .name = 9 },
	{ KERNEL + 19, 200, .name = 11 },
	{ USER, 1, .name = sizeof(names), .is_file = true },
};

/* Most are in the program. */
static u32 place_end(u8 choice, u16 offset, u64 *address)
{
	u32 symbol = min_t(u32, choice, ARRAY_SIZE(symbols) - 1);

	*address = symbols[symbol].start +
		   (symbols[symbol].is_file ? TEXT + offset % 0x280 :
					      offset % (symbols[symbol].size ?: 999));
	return symbol;
}

static void make_profile(struct bt_profile *profile, const u8 *bytes, size_t size)
{
	size_t nr_records = 0, nr_ends = 0;
	struct entry entry;

	for (; size >= sizeof(entry); bytes += sizeof(entry), size -= sizeof(entry)) {
		struct bt_record *record = bt_append(&profile->records, &nr_records);
		struct bt_ends *ends = bt_append(&profile->ends, &nr_ends);

		memcpy(&entry, bytes, sizeof(entry));
		record->kind = min(entry.kind & BT_KIND_MASK, BT_RUN_OPEN);
		record->count = entry.count + 1;
		ends->from = place_end(entry.symbols & 0xf, entry.from, &record->from);
		ends->to = place_end(entry.symbols >> 4, entry.to, &record->to);
		if (bt_is_run(record))
			record->to = (entry.to + 1ULL) << entry.kind / 16 * 3;
	}
	profile->nr_records = nr_records;
}

static void annotate(const struct bt_book *book)
{
	struct seq_file output = { stdout };
	struct bt_annotator annotator = { book->lines, &output };
	struct bt_sheets sheets;

	bt_sheets_make(&sheets, book, book->accounts, book->nr_accounts, false);
	for (const struct bt_sheet *sheet = sheets.of; sheet != sheets.of + sheets.nr; sheet++) {
		struct bt_step_count *steps;
		u64 sum = 0;
		size_t nr;

		bt_annotate_sheet(&annotator, sheet);
		steps = bt_account_steps(sheet->accounts, sheet->nr_accounts, &nr);
		while (nr--)
			sum += steps[nr].count;
		assert(sum == sheet->instructions);
		for (size_t i = 0; sheet->start && i < annotator.page.nr_lines; i++)
			assert(annotator.page.lines[i].count <= sum);
		free(steps);
	}
	bt_page_free(&annotator.page);
	bt_sheets_free(&sheets);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct bt_capture capture = { "fuzz", { .symbols = symbols }, .comments = "#\n" };
	struct bt_lines_options options = {};
	const char *program = getenv("FUZZ_PROGRAM");
	size_t strings_size = 0;
	struct bt_book book;

	assert(program);
	for (size_t i = 0; i < sizeof(names); i++)
		*bt_append(&capture.profile.strings, &strings_size) = names[i];
	bt_append_string(&capture.profile.strings, &strings_size, program);
	capture.profile.nr_symbols = ARRAY_SIZE(symbols);
	make_profile(&capture.profile, bytes, size);
	options.symbols = (struct bt_paths){ &program, 1 };

	bt_book_open(&book, &capture, &options);
	if (book.nr_accounts)
		annotate(&book);
	bt_export_lcov(&book);
	bt_export_callgrind(&book);
	bt_export_json(&book);
	bt_export_profgen(book.lines, program);
	bt_export_bolt(book.lines, program);
	bt_book_close(&book);
	free(capture.profile.records);
	free(capture.profile.ends);
	free(capture.profile.strings);
	return 0;
}
