// SPDX-License-Identifier: GPL-2.0
/* brtally diff: where good and bad runs part. */
#include <linux/kernel.h>
#include <stdlib.h>

#include "commands.h"
#include "diagnose/difference.h"
#include "diagnose/suspects.h"
#include "lib/parse.h"
#include "lib/program.h"
#include "view/verdict.h"

#define DEFAULT_ROWS	10

static const char usage[] =
	"Usage: brtally diff [OPTION...] GOOD BAD\n"
	"       brtally diff [OPTION...] GOOD... --vs BAD...\n"
	"Compares captures. First come the ways that a branch went on one side and never on\n"
	"the other, likely causes before their effects; then the largest changes. With\n"
	"several captures a side, only what all of them agree on is shown.\n"
	"\n"
	"  --vs             the captures after this are the bad ones\n"
	"  --rank           rank ways as 'brtally blame' does, for many captures\n"
	"  -l, --lines N    show N rows of each section, or all with 0 (10)\n"
	"  --exact          exit with 3 if a capture lost trace\n"
	"\n"
	"Lines of source are those of the last capture.\n"
	BT_LINES_USAGE
	"\n"
	"Exit status: 0 printed, 1 bad input or failed output, 2 bad usage, 3 see --exact.\n"
	"\n"
	"Examples:\n"
	"  brtally record -o good -- ./test 1; brtally record -o bad -- ./test 2\n"
	"  brtally diff good bad\n"
	"  brtally diff --module ./foo.ko good* --vs bad*\n";

/* What must be the same in all captures for their counts to compare. */
static const char *const scope[] = { "mode", "filter", "contexts", "privilege", "cpus", "pid" };

struct request {
	const char **paths;
	size_t nr_paths, nr_good;
	u64 max_rows;
	bool has_sides, ranks, exact;
	struct bt_lines_options files;
};

static void take_option(struct request *request, int option)
{
	switch (option) {
	case 1:
		*bt_append(&request->paths, &request->nr_paths) = optarg;
		break;
	case 'v':
		if (request->has_sides)
			bt_die_usage("give --vs only once");
		request->has_sides = true;
		request->nr_good = request->nr_paths;
		break;
	case 'l':
		request->max_rows = bt_parse_count("--lines", optarg, 0) ?: U64_MAX;
		break;
	case 'r':
		request->ranks = true;
		break;
	case 'e':
		request->exact = true;
		break;
	default:
		bt_lines_option(&request->files, option, optarg);
	}
}

/* Returns false if there is nothing more to do. */
static bool parse_options(struct request *request, int argc, char **argv)
{
	static const struct option own[] = {
		{ "vs", no_argument, NULL, 'v' },
		{ "rank", no_argument, NULL, 'r' },
		{ "lines", required_argument, NULL, 'l' },
		{ "exact", no_argument, NULL, 'e' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct option *options = bt_lines_long_options(own);
	int option;

	while ((option = bt_next_option(argc, argv, "-:hl:", options)) != -1 && option != 'h')
		take_option(request, option);
	free(options);
	if (option == 'h') {
		fputs(usage, stdout);
		return false;
	}
	while (optind < argc)
		*bt_append(&request->paths, &request->nr_paths) = argv[optind++];
	if (!request->has_sides && request->nr_paths > 2)
		bt_die_usage("put --vs between the good captures and the bad ones");
	if (!request->has_sides)
		request->nr_good = !!request->nr_paths;
	if (!request->nr_good || request->nr_good == request->nr_paths)
		bt_die_usage("%s is missing", request->nr_good ? "BAD" : "GOOD");
	return true;
}

/* Each run has PIDs of its own. */
static bool differs(const char *setting, const char *a, const char *b)
{
	if (!strcmp(setting, "pid") && strcmp(a, "all") && strcmp(b, "all"))
		return false;
	return strcmp(a, b);
}

/* @first has the values of the first capture that tells them. Each is told of once. */
static void check_scope(const struct bt_capture *capture, char **first, bool *was_told)
{
	for (size_t i = 0; i < ARRAY_SIZE(scope); i++) {
		char *value = bt_capture_value(capture, "settings", scope[i]);

		if (value && first[i] && differs(scope[i], value, first[i]) && !was_told[i]) {
			bt_warn("%s has %s '%s', not '%s', so other code may have been traced",
				capture->path, scope[i], value, first[i]);
			was_told[i] = true;
		}
		if (first[i])
			free(value);
		else
			first[i] = value;
	}
}

/* The last one stays open. */
static void add_captures(const struct request *request, struct bt_contrast *contrast,
			 struct bt_capture *capture)
{
	bool was_told[ARRAY_SIZE(scope)] = {};
	char *first[ARRAY_SIZE(scope)] = {};

	for (size_t i = 0; i < request->nr_paths; i++) {
		if (i)
			bt_capture_close(capture);
		bt_capture_open(capture, request->paths[i]);
		/* Under a filter, some of many runs may never reach the code. */
		if (!capture->profile.nr_records && !request->ranks)
			bt_die("%s has no counts", capture->path);
		check_scope(capture, first, was_told);
		bt_contrast_add(contrast, i < request->nr_good ? BT_GOOD : BT_BAD, capture);
	}
	for (size_t i = 0; i < ARRAY_SIZE(scope); i++)
		free(first[i]);
}

int bt_cmd_diff(int argc, char **argv)
{
	struct request request = { .max_rows = DEFAULT_ROWS };
	struct bt_contrast contrast;
	struct bt_capture capture;
	struct bt_table table = { &(struct seq_file){ stdout }, &contrast, &capture };
	bool is_exact;

	if (!parse_options(&request, argc, argv))
		return BT_EXIT_OK;
	bt_contrast_init(&contrast);
	add_captures(&request, &contrast, &capture);
	table.lines = bt_lines_open(&capture, &request.files);
	table.max_rows = request.max_rows;
	bt_table_begin(&table);
	if (request.ranks)
		bt_suspects_show(&table);
	else
		bt_difference_show(&table);
	is_exact = bt_is_exact(contrast.loss);

	bt_lines_close(table.lines);
	bt_capture_close(&capture);
	bt_contrast_free(&contrast);
	bt_lines_options_free(&request.files);
	free(request.paths);
	return request.exact && !is_exact ? BT_EXIT_INEXACT : BT_EXIT_OK;
}
