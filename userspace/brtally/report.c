// SPDX-License-Identifier: GPL-2.0
/* brtally report: a view from a capture. */
#include <getopt.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "capture/capture.h"
#include "capture/flight.h"
#include "commands.h"
#include "history/heading.h"
#include "lib/program.h"
#include "order/user_view.h"
#include "source/remarks.h"

static const char usage[] =
	"Usage: brtally report [OPTION...] DIR [VIEW]\n"
	"Prints a view from the capture DIR, as the module's file of that name did.\n"
	"\n"
	"Views:\n"
	"  functions       CALLS INSTRUCTIONS NAME; the default\n"
	"  branches        TAKEN NOT_TAKEN SITE\n"
	"  calls           COUNT SITE CALLEE\n"
	"  edges           FROM TO COUNT\n"
	"  working_set     BITS NAME\n"
	"  history, history_merged, history_raw\n"
	"                  a flight recording, in order\n"
	"  stats, caps     the module's counters, and what the CPU could do\n"
	"  settings, info  how the capture was made\n"
	"  objects         KIND BUILD_ID NAME of the code, with the addresses of its sections\n"
	"\n"
	"In history and history_merged, '  # FILE:LINE' follows each site.\n"
	"  --no-lines       leave that out\n"
	BT_LINES_USAGE
	"\n"
	"Exit status: 0 printed, 1 bad capture or failed output, 2 bad usage.\n"
	"\n"
	"Examples:\n"
	"  brtally report run1 functions | head\n"
	"  brtally report --module ./foo.ko bug history | tail\n"
	"  diff <(brtally report good branches) <(brtally report bad branches)\n";

static bool is_among(const char *view, const char *const *names, size_t nr)
{
	while (nr--)
		if (!strcmp(view, names[nr]))
			return true;
	return false;
}

static void show_text(struct seq_file *m, const struct bt_capture *capture, const char *view)
{
	char *text = bt_capture_text(capture, view);

	if (!text)
		bt_die("%s has no %s", capture->path, view);
	seq_puts(m, text);
	free(text);
}

static void show_objects(struct seq_file *m, const struct bt_capture *capture)
{
	static const char *const kinds[] = {
		[BT_OBJECT_KERNEL] = "kernel",
		[BT_OBJECT_MODULE] = "module",
		[BT_OBJECT_FILE] = "file",
	};

	for (size_t i = 0; i < capture->nr_objects; i++) {
		const struct bt_object *object = &capture->objects[i];

		seq_printf(m, "%s %s %s\n", kinds[object->kind],
			   *object->build_id ? object->build_id : "?", bt_tame(object->name, ""));
		for (size_t section = 0; section < object->nr_sections; section++)
			seq_printf(m, "  %llx %s\n", object->sections[section].address,
				   bt_tame(object->sections[section].name, ""));
	}
}

/* @files is NULL for no source lines. */
static void show_history(struct seq_file *m, const struct bt_capture *capture, const char *view,
			 const struct bt_lines_options *files)
{
	struct bt_lines *lines;

	if (!capture->flight)
		bt_die("%s has no flight recording; record with --mode flight", capture->path);
	if (!files) {
		bt_flight_show(m, capture->flight, view);
		return;
	}
	lines = bt_lines_open(capture, files);
	bt_flight_show_remarked(m, capture->flight, view, bt_source_remarks(lines));
	bt_lines_close(lines);
}

static void show(const struct bt_capture *capture, const char *view,
		 const struct bt_lines_options *files)
{
	static const char *const texts[] = { "working_set", "stats", "caps", "settings", "info" };
	struct seq_file output = { stdout };

	if (is_among(view, texts, ARRAY_SIZE(texts))) {
		show_text(&output, capture, view);
		if (!strcmp(view, "working_set"))
			bt_user_working_set_show(&output, capture);
	} else if (is_among(view, bt_history_names, BT_NR_HISTORY_FORMATS)) {
		show_history(&output, capture, view, files);
	} else if (!strcmp(view, "objects")) {
		show_objects(&output, capture);
	} else if (!bt_capture_show(&output, capture, view)) {
		bt_die_usage("there is no view '%s'; 'brtally report --help' lists them", view);
	}
}

int bt_cmd_report(int argc, char **argv)
{
	static const struct option own[] = {
		{ "no-lines", no_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct bt_lines_options files = {};
	struct bt_capture capture;
	bool with_lines = true;
	const char *path;
	int option;

	while ((option = bt_lines_getopt(argc, argv, own, &files)) != -1) {
		if (option == 'h') {
			fputs(usage, stdout);
			return BT_EXIT_OK;
		}
		with_lines = false;
	}
	if (optind == argc)
		bt_die_usage("DIR is missing");
	path = argv[optind++];
	if (optind < argc)
		bt_sole_operand(argc, argv, "VIEW");
	bt_capture_open(&capture, path);
	show(&capture, argv[optind] ?: "functions", with_lines ? &files : NULL);
	bt_capture_close(&capture);
	bt_lines_options_free(&files);
	return BT_EXIT_OK;
}
