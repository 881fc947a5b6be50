// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "lib/program.h"
#include "terminal.h"

/* Only a view, which is for people, gets colour and a pager. */
enum output { PLAIN, VIEW };

static const struct command {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv);
	enum output output;
} commands[] = {
	{ "record", "trace a command into a capture", bt_cmd_record },
	{ "save", "keep the present counts or flight recordings in a capture", bt_cmd_save },
	{ "report", "print a view from a capture", bt_cmd_report, VIEW },
	{ "annotate", "print source with the counts of its lines and branches", bt_cmd_annotate,
	  VIEW },
	{ "diff", "show where good and bad captures part", bt_cmd_diff, VIEW },
	{ "blame", "find the branch that predicts a flaky failure", bt_cmd_blame, VIEW },
	{ "export", "print a capture for genhtml, KCachegrind, LLVM or Perfetto", bt_cmd_export },
	{ "verify", "check a capture's counts with libipt", bt_cmd_verify },
	{ "top", "show the hottest functions, live", bt_cmd_top },
	{ "order", "order functions so that a program touches fewer pages", bt_cmd_order },
	{ "decode", "print the branch histogram or the packets of a trace", bt_cmd_decode, VIEW },
	{ "doctor", "say whether this machine can trace, and what to do if not", bt_cmd_doctor },
};

static int show_usage(void)
{
	puts("Usage: brtally [OPTION...] COMMAND [ARGUMENT...]\n"
	     "Exact branch counts from hardware traces.\n"
	     "\n"
	     "Commands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-8s  %s\n", commands[i].name, commands[i].summary);
	puts("\n"
	     "On a terminal, views have colour and go to $BRTALLY_PAGER, $PAGER or less.\n"
	     "  -P, --no-pager   use no pager\n"
	     "  --color WHEN     auto, always or never; auto heeds $NO_COLOR\n"
	     "\n"
	     "  --version        print the version\n"
	     "\n"
	     "'brtally COMMAND --help' or 'brtally help COMMAND' describes a command.\n"
	     "\n"
	     "Exit status: 0 done, 1 failed, 2 bad usage, 3 no result as good as was asked for.\n"
	     "\n"
	     "Examples:\n"
	     "  brtally record -o run1 -- ls && brtally report run1 functions\n"
	     "  brtally diff good bad\n"
	     "  brtally blame -n 100 -- ./reproducer");
	return BT_EXIT_OK;
}

static enum bt_when parse_when(const char *text)
{
	static const char *const names[] = {
		[BT_ON_TERMINAL] = "auto", [BT_ALWAYS] = "always", [BT_NEVER] = "never",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcasecmp(text, names[i]))
			return i;
	bt_die_usage("--color takes auto, always or never, not '%s'", text);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i].name))
			return &commands[i];
	bt_die_usage("unknown command '%s'", name);
}

static int run(const struct command *command, int argc, char **argv)
{
	bt_subcommand = command->name;
	/* This makes getopt_long() start afresh. */
	optind = 0;
	return command->run(argc, argv);
}

static int describe(int argc, char **argv)
{
	if (optind == argc || !strcmp(argv[optind], "--help"))
		return show_usage();
	return run(find_command(bt_sole_operand(argc, argv, "COMMAND")), 2,
		   (char *[]){ argv[optind], "--help", NULL });
}

static int dispatch(int argc, char **argv)
{
	static const struct option options[] = {
		{ "no-pager", no_argument, NULL, 'P' },
		{ "color", required_argument, NULL, 'c' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{}
	};
	enum bt_when colour = BT_ON_TERMINAL;
	const struct command *command;
	bool may_page = true;
	int option;

	while ((option = bt_next_option(argc, argv, "+:Ph", options)) != -1) {
		switch (option) {
		case 'P':
			may_page = false;
			break;
		case 'c':
			colour = parse_when(optarg);
			break;
		case 'h':
			return show_usage();
		case 'v':
			puts("brtally " BT_VERSION);
			return BT_EXIT_OK;
		}
	}
	if (optind == argc)
		bt_die_usage("a command is missing");
	if (!strcmp(argv[optind], "help")) {
		optind++;
		return describe(argc, argv);
	}
	command = find_command(argv[optind]);
	if (command->output == VIEW)
		bt_terminal_begin(colour, may_page);
	return run(command, argc - optind, argv + optind);
}

int main(int argc, char **argv)
{
	int status = dispatch(argc, argv);

	bt_flush_output();
	return status;
}
