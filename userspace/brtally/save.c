// SPDX-License-Identifier: GPL-2.0
/* brtally save: what the module holds, or what it left in a crash dump, to a capture. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "capture/save.h"
#include "commands.h"
#include "lib/program.h"

static const char usage[] =
	"Usage: brtally save DIR\n"
	"Keeps the module's present counts, or its flight recordings, in the capture DIR.\n"
	"Tracing goes on as it was. A capture that is there already moves to DIR.old.\n"
	"\n"
	"Exit status: 0 saved, 1 failed, 2 bad usage.\n"
	"\n"
	"Example:\n"
	"  echo 0 >/sys/kernel/debug/brtally/enable; brtally save run1\n";

static void save_module(const char *path)
{
	char *verdict;

	if (!bt_module_has_results() && !bt_module_is_tracing())
		bt_die("the module holds no counts and no recording");
	verdict = bt_save_capture(path);
	bt_warn("wrote %s; %s", path, verdict + strlen("# "));
	free(verdict);
}

int bt_cmd_save(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
		switch (option) {
		case 'h':
			fputs(usage, stdout);
			return BT_EXIT_OK;
		case ':':
			bt_die_usage("%s needs an argument", argv[optind - 1]);
		default:
			bt_die_option(argv);
		}
	}
	save_module(bt_sole_operand(argc, argv, "DIR"));
	return BT_EXIT_OK;
}
