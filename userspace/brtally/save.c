// SPDX-License-Identifier: GPL-2.0
/* brtally save: what the module holds, or what it left in a crash dump, to a capture. */
#include <getopt.h>
#include <stdlib.h>

#include "capture/save.h"
#include "commands.h"
#include "lib/companion.h"
#include "lib/program.h"

static const char usage[] =
	"Usage: brtally save [--vmcore FILE] DIR\n"
	"Keeps the module's present counts, or its flight recordings, in the capture DIR.\n"
	"Tracing goes on as it was. A capture that is there already moves to DIR.old.\n"
	"\n"
	"  --vmcore FILE  take the flight recordings of all CPUs from a crash dump:\n"
	"                 /proc/vmcore, a copy of it, or what makedumpfile wrote\n"
	"\n"
	"Exit status: 0 saved, 1 failed, 2 bad usage.\n"
	"\n"
	"Examples:\n"
	"  echo 0 >/sys/kernel/debug/brtally/enable; brtally save run1\n"
	"  brtally save --vmcore vmcore crash1 && brtally report crash1 history\n";

static void save_module(const char *path)
{
	char *verdict;

	if (!bt_module_has_results() && !bt_module_is_tracing())
		bt_die("the module holds no counts and no recording");
	verdict = bt_save_capture(path);
	bt_save_announce(path, verdict);
	free(verdict);
}

int bt_cmd_save(int argc, char **argv)
{
	static const struct option options[] = {
		{ "vmcore", required_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	const char *vmcore = NULL, *path;
	int option;

	while ((option = bt_next_option(argc, argv, ":h", options)) != -1) {
		switch (option) {
		case 'v':
			vmcore = optarg;
			break;
		case 'h':
			fputs(usage, stdout);
			return BT_EXIT_OK;
		}
	}
	path = bt_sole_operand(argc, argv, "DIR");
	if (vmcore)
		bt_exec_companion((const char *[]){ "brtally-vmcore", vmcore, path, NULL });
	save_module(path);
	return BT_EXIT_OK;
}
