// SPDX-License-Identifier: GPL-2.0
/* The named views with their source lines, for scripts. */
#include <stdlib.h>

#include "coverage.h"
#include "export.h"
#include "lib/program.h"
#include "quote.h"
#include "view/verdict.h"

#define VERSION	1

static const char *comma(size_t index)
{
	return index ? "," : "";
}

static void show_heading(const struct bt_capture *capture)
{
	char *comments = bt_need(strdup(capture->comments)), *rest = comments, *line;
	size_t nr = 0;

	printf("{\"version\":%d,\"exact\":%s,\"losses\":{", VERSION,
	       bt_is_exact(capture->loss) ? "true" : "false");
	for (size_t i = 0; i < BT_NR_LOSSES; i++)
		if (capture->loss[i])
			printf("%s\"%s\":%llu", comma(nr++), bt_loss_names[i].key,
			       capture->loss[i]);
	fputs("},\n\"comments\":[", stdout);
	for (nr = 0; (line = strtok_r(rest, "\n", &rest)); nr++)
		bt_json_string(comma(nr), line + strspn(line, "# "));
	free(comments);
}

/* Ends the object of a site. */
static void show_source(const struct bt_texts *texts, const struct bt_place *place)
{
	fputs(",\"source\":[", stdout);
	for (size_t i = 0; place; place = bt_place_caller(place)) {
		printf("%s{\"line\":%u", comma(i++), place->line);
		bt_json_string(",\"file\":", bt_text_path(texts, place->file));
		if (place->routine)
			bt_json_string(",\"function\":", place->routine->name);
		putchar('}');
	}
	fputs("]}", stdout);
}

static void show_name(const struct bt_function *function)
{
	bt_json_string("\"name\":", function->name);
	bt_json_string(",\"module\":", function->module);
}

static void show_account(const struct bt_texts *texts, const struct bt_account *account)
{
	const struct bt_symbol *symbol = account->function->symbol;

	show_name(account->function);
	printf(",\"size\":%u,\"calls\":%llu,\"instructions\":%llu,\"branches\":[",
	       symbol->is_file ? 0 : symbol->size, account->calls, account->instructions);
	for (size_t i = 0; i < account->nr_branches; i++) {
		const struct bt_row *row = account->branches[i];

		printf("%s\n {\"offset\":\"0x%llx\",\"taken\":%llu,\"not_taken\":%llu", comma(i),
		       row->offset, row->count[0], row->count[1]);
		show_source(texts, bt_account_place(account, row->offset));
	}
	fputs("],\"callees\":[", stdout);
	for (size_t i = 0; i < account->nr_callees; i++) {
		const struct bt_row *row = account->callees[i];

		printf("%s\n {\"offset\":\"0x%llx\",\"count\":%llu,", comma(i), row->offset,
		       row->count[0]);
		show_name(row->callee);
		show_source(texts, bt_account_place(account, row->offset));
	}
	putchar(']');
	show_source(texts, bt_account_start(account));
}

static void show_file(const struct bt_covered_file *file)
{
	bt_json_string("\"file\":", file->path);
	fputs(",\"lines\":[", stdout);
	for (size_t i = 0; i < file->nr_lines; i++)
		printf("%s{\"line\":%u,\"count\":%llu}", comma(i), file->lines[i].line,
		       file->lines[i].count);
	fputs("]}", stdout);
}

void bt_export_json(const struct bt_book *book)
{
	struct bt_coverage coverage;

	/* This locates all accounts too. */
	bt_coverage_make(&coverage, book, false);
	show_heading(book->capture);
	fputs("],\n\"functions\":[", stdout);
	for (size_t i = 0; i < book->nr_accounts; i++) {
		printf("%s\n{", comma(i));
		show_account(&book->lines->texts, book->accounts[i]);
	}
	fputs("],\n\"files\":[", stdout);
	for (size_t i = 0; i < coverage.nr_files; i++) {
		printf("%s\n{", comma(i));
		show_file(&coverage.files[i]);
	}
	puts("]}");
	bt_coverage_free(&coverage);
}
