// SPDX-License-Identifier: GPL-2.0
/* brtally export: a capture in the format of another program. */
#include <linux/kernel.h>
#include <stdlib.h>

#include "commands.h"
#include "export/export.h"
#include "lib/program.h"
#include "order/source.h"
#include "view/verdict.h"

static const char usage[] =
	"Usage: brtally export --format FORMAT [OPTION...] CAPTURE\n"
	"Prints CAPTURE for another program. Standard error tells whether it is exact.\n"
	"\n"
	"  --format lcov          coverage of lines, functions and branches, for genhtml\n"
	"  --format callgrind     for KCachegrind and callgrind_annotate\n"
	"  --format llvm-profgen  for its --unsymbolized-profile, and so for AutoFDO\n"
	"  --format bolt          for perf2bolt --pa\n"
	"  --format json          functions, branches, calls and lines, for scripts\n"
	"  --format chrome        a flight recording as a timeline, for Perfetto\n"
	"  --exact                exit with 3 if trace was lost\n"
	"\n"
	"llvm-profgen and bolt cover the program that 'brtally record' ran, or without user\n"
	"code the kernel.\n"
	"  --file NAME      a program or library instead, by its path or file name\n"
	"  --kernel         the kernel, without its modules\n"
	"\n"
	BT_LINES_USAGE
	"\n"
	"Exit status: 0 printed, 1 bad input or failed output, 2 bad usage, 3 see --exact.\n"
	"\n"
	"Examples:\n"
	"  brtally export --format=lcov --source ~/linux run1 > run1.info\n"
	"  genhtml --branch-coverage -o html run1.info\n"
	"  brtally export --format=chrome bug > bug.json\n";

/* Each has one of the functions, but for the timeline. */
static const struct format {
	const char *name;
	void (*of_book)(const struct bt_book *book);
	void (*of_file)(struct bt_lines *lines, const char *path);
} formats[] = {
	{ "lcov", bt_export_lcov },
	{ "callgrind", bt_export_callgrind },
	{ "json", bt_export_json },
	{ "llvm-profgen", NULL, bt_export_profgen },
	{ "bolt", NULL, bt_export_bolt },
	{ "chrome" },
};

struct request {
	const struct format *format;
	struct bt_source source;
	struct bt_lines_options files;
	bool exact;
};

static const struct format *find_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(name, formats[i].name))
			return &formats[i];
	bt_die_usage("--format takes lcov, callgrind, llvm-profgen, bolt, json or chrome, not '%s'",
		     name);
}

static void parse_options(struct request *request, int argc, char **argv)
{
	static const struct option own[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "file", required_argument, NULL, BT_SOURCE_FILE },
		{ "kernel", no_argument, NULL, BT_SOURCE_KERNEL },
		{ "exact", no_argument, NULL, 'e' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = bt_lines_getopt(argc, argv, own, &request->files)) != -1) {
		switch (option) {
		case 'f':
			request->format = find_format(optarg);
			break;
		case BT_SOURCE_FILE:
		case BT_SOURCE_KERNEL:
			if (request->source.kind != BT_SOURCE_ANY)
				bt_die_usage("give only one of --file and --kernel");
			request->source = (struct bt_source){ .kind = option, .name = optarg };
			break;
		case 'e':
			request->exact = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(BT_EXIT_OK);
		}
	}
	if (!request->format)
		bt_die_usage("--format is missing");
	if (request->source.kind != BT_SOURCE_ANY && !request->format->of_file)
		bt_die_usage("--file and --kernel are only for llvm-profgen and bolt");
}

/* These return whether the export is exact. */
static bool export_counts(struct request *request, const struct bt_capture *capture)
{
	struct bt_lines *lines;
	struct bt_book book;

	fputs(capture->comments, stderr);
	if (request->format->of_book) {
		bt_book_open(&book, capture, &request->files);
		request->format->of_book(&book);
		bt_book_close(&book);
	} else {
		lines = bt_lines_open(capture, &request->files);
		request->format->of_file(lines, bt_source_path(&request->source, capture));
		bt_lines_close(lines);
	}
	return bt_is_exact(capture->loss);
}

static bool export_timeline(const struct bt_capture *capture)
{
	struct seq_file errors = { stderr };
	u64 loss[BT_NR_LOSSES] = {};

	if (!capture->flight)
		bt_die("%s has no flight recording; record with --mode flight", capture->path);
	bt_export_chrome(capture->flight, loss);
	bt_verdict_show(&errors, loss);
	return bt_is_exact(loss);
}

int bt_cmd_export(int argc, char **argv)
{
	struct request request = {};
	struct bt_capture capture;
	bool is_exact;

	parse_options(&request, argc, argv);
	bt_capture_open(&capture, bt_sole_operand(argc, argv, "CAPTURE"));
	if (request.format->of_book || request.format->of_file)
		is_exact = export_counts(&request, &capture);
	else
		is_exact = export_timeline(&capture);
	bt_capture_close(&capture);
	bt_lines_options_free(&request.files);
	return request.exact && !is_exact ? BT_EXIT_INEXACT : BT_EXIT_OK;
}
