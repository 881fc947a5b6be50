// SPDX-License-Identifier: GPL-2.0
/* brtally order: captures to an order of functions, for a linker. */
#include <getopt.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "lib/program.h"
#include "order/script.h"
#include "order/source.h"
#include "view/verdict.h"

static const char usage[] =
	"Usage: brtally order [OPTION...] CAPTURE...\n"
	"Prints an order of functions in which those that ran in the same intervals share\n"
	"pages. Standard error tells the pages touched per interval, before and after.\n"
	"\n"
	"It orders the program that 'brtally record' ran, or without user code the kernel.\n"
	"  --file NAME      a program or library instead, by its path or file name\n"
	"  --kernel         the kernel, without its modules\n"
	"  --module NAME    a module\n"
	"  --symbols ELF    the file that ran, if it has moved or was stripped\n"
	"\n"
	"  --format lld       names, for ld.lld --symbol-ordering-file; the default\n"
	"  --format ld        a script for GNU ld -T\n"
	"  --format sections  input sections, to INCLUDE in a script of your own\n"
	"  --format pages     CAPTURE INTERVAL BEFORE AFTER\n"
	"  --exact            exit with 3 if a capture lost trace\n"
	"\n"
	"Exit status: 0 printed, 1 bad input or failed output, 2 bad usage, 3 see --exact.\n"
	"\n"
	"Examples:\n"
	"  cc -O2 -ffunction-sections -c *.c && cc -o server *.o\n"
	"  brtally record -o run1 --privilege user --interval-ms 100 --no-trace -- ./server\n"
	"  brtally order run1 > order.txt\n"
	"  cc -fuse-ld=lld -Wl,--symbol-ordering-file=order.txt -o server *.o\n";

static void show_pages(const struct bt_plan *plan)
{
	for (size_t run = 0; run < plan->nr_runs; run++) {
		u32 nr;
		struct bt_pages *pages = bt_plan_pages(plan, run, &nr);

		for (u32 i = 0; i < nr; i++)
			printf("%zu %u %u %u\n", run + 1, i, pages[i].before, pages[i].after);
		free(pages);
	}
}

static const struct format {
	const char *name;
	void (*show)(const struct bt_plan *plan);
} formats[] = {
	{ "lld", bt_script_symbols },
	{ "ld", bt_script_ld },
	{ "sections", bt_script_sections },
	{ "pages", show_pages },
};

struct request {
	struct bt_source source;
	const struct format *format;
	bool exact;
};

static const struct format *find_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(name, formats[i].name))
			return &formats[i];
	bt_die_usage("--format takes lld, ld, sections or pages, not '%s'", name);
}

/* Returns false if there is nothing more to do. */
static bool parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "file", required_argument, NULL, BT_SOURCE_FILE },
		{ "kernel", no_argument, NULL, BT_SOURCE_KERNEL },
		{ "module", required_argument, NULL, BT_SOURCE_MODULE },
		{ "symbols", required_argument, NULL, 's' },
		{ "format", required_argument, NULL, 'f' },
		{ "exact", no_argument, NULL, 'e' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = bt_next_option(argc, argv, ":h", options)) != -1) {
		switch (option) {
		case BT_SOURCE_FILE:
		case BT_SOURCE_KERNEL:
		case BT_SOURCE_MODULE:
			if (request->source.kind != BT_SOURCE_ANY)
				bt_die_usage("give only one of --file, --kernel and --module");
			request->source.kind = option;
			request->source.name = optarg;
			break;
		case 's':
			request->source.symbols = optarg;
			break;
		case 'f':
			request->format = find_format(optarg);
			break;
		case 'e':
			request->exact = true;
			break;
		case 'h':
			fputs(usage, stdout);
			return false;
		}
	}
	if (optind == argc)
		bt_die_usage("CAPTURE is missing");
	return true;
}

/* Each run has an interval in which some of the code ran. */
static void show_saving(struct seq_file *m, const struct bt_plan *plan)
{
	u64 before = 0, after = 0, nr_busy = 0;
	struct bt_pages most = {};

	for (size_t run = 0; run < plan->nr_runs; run++) {
		u32 nr;
		struct bt_pages *pages = bt_plan_pages(plan, run, &nr);

		for (u32 i = 0; i < nr; i++) {
			nr_busy += !!pages[i].before;
			before += pages[i].before;
			after += pages[i].after;
			most.before = max(most.before, pages[i].before);
			most.after = max(most.after, pages[i].after);
		}
		free(pages);
	}
	seq_printf(m, "# pages per interval, before: mean %.1f, most %u\n",
		   (double)before / nr_busy, most.before);
	seq_printf(m, "# pages per interval, after: mean %.1f, most %u\n",
		   (double)after / nr_busy, most.after);
}

int bt_cmd_order(int argc, char **argv)
{
	struct request request = { .format = formats };
	struct seq_file errors = { stderr }, comments = {};
	u64 loss[BT_NR_LOSSES] = {};
	struct bt_plan plan = {};
	size_t size;
	char *text;

	if (!parse_options(&request, argc, argv))
		return BT_EXIT_OK;
	/* The verdict comes first, and is known last. */
	comments.file = bt_need(open_memstream(&text, &size));
	for (char **path = argv + optind; *path; path++) {
		struct bt_capture capture;

		bt_capture_open(&capture, *path);
		for (size_t i = 0; i < BT_NR_LOSSES; i++)
			loss[i] += capture.loss[i];
		bt_source_add(&request.source, &plan, &capture, &comments);
		bt_capture_close(&capture);
	}
	if (fclose(comments.file))
		bt_die("out of memory");
	bt_plan_make(&plan);

	bt_verdict_show(&errors, loss);
	seq_puts(&errors, text);
	show_saving(&errors, &plan);
	request.format->show(&plan);
	bt_plan_free(&plan);
	free(text);
	return request.exact && !bt_is_exact(loss) ? BT_EXIT_INEXACT : BT_EXIT_OK;
}
