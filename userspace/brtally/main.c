// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "lib/program.h"

static const struct command {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "record", "trace a command into a capture", bt_cmd_record },
	{ "save", "keep the present counts or flight recordings in a capture", bt_cmd_save },
	{ "report", "print a view from a capture", bt_cmd_report },
	{ "annotate", "print source with the counts of its lines and branches", bt_cmd_annotate },
	{ "export", "print a capture for genhtml, KCachegrind, LLVM or Perfetto", bt_cmd_export },
	{ "verify", "check a capture's counts with libipt", bt_cmd_verify },
	{ "top", "show the hottest functions, live", bt_cmd_top },
	{ "order", "order functions so that a program touches fewer pages", bt_cmd_order },
	{ "decode", "print the branch histogram or the packets of a trace", bt_cmd_decode },
};

static int show_usage(void)
{
	size_t i;

	puts("Usage: brtally COMMAND [ARGUMENT...]\n"
	     "Exact branch counts from hardware traces.\n"
	     "\n"
	     "Commands:");
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-8s %s\n", commands[i].name, commands[i].summary);
	puts("\n"
	     "Examples:\n"
	     "  brtally record -o run1 -- ls && brtally report run1 functions\n"
	     "  brtally decode --edges FOLDER > edges.txt\n"
	     "\n"
	     "'brtally COMMAND --help' describes a command.");
	return BT_EXIT_OK;
}

static int dispatch(int argc, char **argv)
{
	size_t i;

	if (!argc)
		bt_die_usage("a command is missing");
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
		return show_usage();
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
	bt_die_usage("unknown command '%s'", argv[0]);
}

int main(int argc, char **argv)
{
	int status;

	opterr = 0;
	status = dispatch(argc - 1, argv + 1);
	bt_flush_output();
	return status;
}
