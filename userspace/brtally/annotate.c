// SPDX-License-Identifier: GPL-2.0
/* brtally annotate: source with counts. */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "commands.h"
#include "lib/program.h"
#include "source/annotator.h"

static const char usage[] =
	"Usage: brtally annotate [OPTION...] CAPTURE [FUNCTION]\n"
	"Prints the source of FUNCTION, or of all that ran, with how often each line ran and\n"
	"which ways its branches went. Without debug information it prints offsets.\n"
	"FUNCTION is a name, a shell pattern, or a SITE as the views print it.\n"
	"\n"
	BT_LINES_USAGE
	"\n"
	"Exit status: 0 printed, 1 bad input, no such function ran or failed output,\n"
	"2 bad usage.\n"
	"\n"
	"Examples:\n"
	"  brtally annotate run1 do_move_mount\n"
	"  brtally annotate --vmlinux ~/linux/vmlinux run1 'ext4_*'\n"
	"  brtally annotate --module ./foo.ko run1 'foo_ioctl+0x4b/0x170 [foo]'\n";

struct wish {
	char *name;
	char *module;		/* or NULL */
};

/* "NAME.cold" is shown as a part of NAME. */
static char *without_cold(const char *name, size_t length)
{
	char *copy = bt_need(strndup(name, length)), *cold = strstr(copy, ".cold");

	if (cold && cold > copy)
		*cold = '\0';
	return copy;
}

static struct wish parse_wish(const char *text)
{
	const char *name = text + strspn(text, " \t"), *module = strstr(name, " [");
	struct wish wish = { without_cold(name, strcspn(name, "+( \t\r\n")) };

	if (!*wish.name)
		bt_die_usage("'%s' is no name of a function", text);
	if (module)
		wish.module = bt_need(strndup(module + 2, strcspn(module + 2, "]")));
	return wish;
}

/* Whether @site, which ends in @plus, is PATH+OFFSET of the file that @function is in. */
static bool is_site_in(const char *site, const char *plus, const struct bt_function *function)
{
	const char *path = function->symbol->is_file ? function->name : function->module;
	char shown[4 * PATH_MAX];
	struct seq_file m = { .buf = shown, .size = sizeof(shown) };

	bt_function_show(&m, &(struct bt_function){ NULL, path, "" });
	return m.count == (size_t)(plus - site) && !memcmp(shown, site, m.count);
}

/* The views name user code by its file, so its site has to be looked up. */
static void find_user_site(struct wish *wish, const char *text, const struct bt_book *book)
{
	const char *site = text + strspn(text, " \t");
	const char *plus = memrchr(site, '+', strcspn(site, " \t"));
	u64 offset = plus ? strtoull(plus, NULL, 16) : 0;
	const struct bt_function *found = NULL;

	for (size_t i = 0; plus && i < book->nr_accounts; i++) {
		const struct bt_function *function = book->accounts[i]->function;
		const struct bt_symbol *symbol = function->symbol;

		if ((symbol->is_file ? !found : offset - symbol->start < symbol->size) &&
		    is_site_in(site, plus, function))
			found = function;
	}
	if (!found)
		return;
	free(wish->name);
	free(wish->module);
	wish->name = without_cold(found->name, strlen(found->name));
	wish->module = bt_need(strdup(found->module));
}

/* A name also stands for the compiler's clones, such as NAME.isra.0. */
static bool is_wanted(const void *ctx, const char *name)
{
	const struct wish *wish = ctx;
	char *stem = without_cold(name, strlen(name)), *dot;
	bool matches;

	while (!(matches = !strcmp(wish->name, stem) || !fnmatch(wish->name, stem, 0)) &&
	       (dot = strrchr(stem, '.')))
		*dot = '\0';
	free(stem);
	return matches;
}

static bool is_in(const struct wish *wish, const struct bt_function *function)
{
	return !wish->module || !strcmp(wish->module, function->module) ||
	       !strcmp(wish->module, basename(function->module));
}

/* Returns false if there is none. */
static bool choose(struct bt_sheets *sheets, const struct bt_book *book, const struct wish *wish,
		   bool by_name)
{
	struct bt_account **chosen = NULL;
	size_t nr = 0;

	for (size_t i = 0; i < book->nr_accounts; i++) {
		struct bt_account *account = book->accounts[i];

		if (account->instructions && is_in(wish, account->function) &&
		    (!by_name || is_wanted(wish, account->function->name)))
			*bt_append(&chosen, &nr) = account;
	}
	if (nr)
		bt_sheets_make(sheets, book, chosen, nr, false);
	free(chosen);
	return nr;
}

static size_t show_inlined(struct bt_annotator *annotator, const struct bt_sheets *sheets,
			   const struct wish *wish)
{
	size_t nr = 0;

	for (size_t i = 0; i < sheets->nr; i++)
		nr += bt_annotate_inlined(annotator, &sheets->of[i], is_wanted, wish);
	return nr;
}

static void annotate(const struct bt_book *book, const struct wish *wish)
{
	struct bt_annotator annotator = { book->lines };
	struct seq_file output = { stdout };
	struct bt_sheets sheets = {};
	bool is_inlined = !choose(&sheets, book, wish, wish->name) && wish->name;

	if (is_inlined &&
	    !(choose(&sheets, book, wish, false) && show_inlined(&annotator, &sheets, wish)))
		bt_die("%s: no function '%s' ran", book->capture->path, wish->name);

	annotator.m = &output;
	seq_printf(&output, "%s# COUNT LINE SOURCE\n", book->capture->comments);
	if (is_inlined)
		show_inlined(&annotator, &sheets, wish);
	for (size_t i = 0; !is_inlined && i < sheets.nr; i++)
		bt_annotate_sheet(&annotator, &sheets.of[i]);
	bt_flush_output();
	if (annotator.missing && annotator.missing->found)
		bt_warn("%s has changed since the build", annotator.missing->found);
	else if (annotator.missing)
		bt_warn("source files are missing, such as %s; give --source their tree",
			annotator.missing->path);
	bt_page_free(&annotator.page);
	bt_sheets_free(&sheets);
}

int bt_cmd_annotate(int argc, char **argv)
{
	static const struct option own[] = {
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct bt_lines_options files = {};
	struct bt_capture capture;
	struct wish wish = {};
	struct bt_book book;
	const char *path;

	if (bt_lines_getopt(argc, argv, own, &files) != -1) {
		fputs(usage, stdout);
		return BT_EXIT_OK;
	}
	if (optind == argc)
		bt_die_usage("CAPTURE is missing");
	path = argv[optind++];
	if (optind < argc)
		wish = parse_wish(bt_sole_operand(argc, argv, "FUNCTION"));

	bt_capture_open(&capture, path);
	bt_book_open(&book, &capture, &files);
	if (wish.name)
		find_user_site(&wish, argv[optind], &book);
	annotate(&book, &wish);
	bt_book_close(&book);
	bt_capture_close(&capture);
	bt_lines_options_free(&files);
	free(wish.module);
	free(wish.name);
	return BT_EXIT_OK;
}
