// SPDX-License-Identifier: GPL-2.0
/* brtally verify: the work is brtally-ipt's, so that this program needs no libipt. */
#include <getopt.h>
#include <stdio.h>

#include "commands.h"
#include "lib/companion.h"
#include "lib/program.h"

static const char usage[] =
	"Usage: brtally verify DIR\n"
	"Decodes the raw trace in the capture DIR with libipt, Intel's decoder, and compares\n"
	"each edge with the count that the kernel made. It checks all checksums too.\n"
	"\n"
	"Exit status: 0 they agree, 1 bad capture, 2 bad usage, 3 cannot verify, 4 they differ.\n"
	"\n"
	"Examples:\n"
	"  brtally record -o run1 -- ls && brtally verify run1\n";

int bt_cmd_verify(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option = bt_next_option(argc, argv, ":h", options);

	if (option == 'h') {
		fputs(usage, stdout);
		return BT_EXIT_OK;
	}
	bt_exec_companion((const char *[]){
		"brtally-ipt", "--verify", "--", bt_sole_operand(argc, argv, "DIR"), NULL
	});
}
