// SPDX-License-Identifier: GPL-2.0
/* brtally-ipt: a second opinion on `brtally decode`. */
#include <getopt.h>
#include <stdio.h>

#include "ipt.h"
#include "lib/counts.h"
#include "lib/folder.h"
#include "lib/program.h"
#include "lib/pt_pass.h"

static const char usage[] =
	"Usage: brtally-ipt [--edges | --packets] FOLDER\n"
	"       brtally-ipt --verify CAPTURE\n"
	"Prints what 'brtally decode' prints, but through libipt, Intel's decoder.\n"
	"The default is --edges. 'brtally decode --help' describes FOLDER.\n"
	"--verify does the work of 'brtally verify', and exits as that does.\n"
	"\n"
	"Exit status: 0 printed, 1 bad input or failed output, 2 bad usage,\n"
	"3 printed despite decode errors. An overflow is no decode error.\n"
	"\n"
	"Examples:\n"
	"  diff <(brtally decode --edges run1) <(brtally-ipt run1)\n";

static void show_edges(const struct bt_trace *trace, struct bt_outcome *outcome)
{
	struct seq_file output = { stdout };
	struct bt_tally counts;

	bt_counts_init(&counts);
	bt_ipt_count_edges(trace, &counts, outcome);
	bt_counts_show_edges(&output, &counts);
	bt_counts_free(&counts);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "edges", no_argument, NULL, 'e' },
		{ "packets", no_argument, NULL, 'p' },
		{ "verify", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool edges = false, packets = false, verify = false;
	struct bt_outcome outcome = {};
	struct bt_trace trace = {};
	int option;

	while ((option = bt_next_option(argc, argv, ":h", options)) != -1) {
		switch (option) {
		case 'e':
			edges = true;
			break;
		case 'p':
			packets = true;
			break;
		case 'v':
			verify = true;
			break;
		case 'h':
			fputs(usage, stdout);
			bt_flush_output();
			return BT_EXIT_OK;
		}
	}
	if (edges && packets)
		bt_die_usage("give only one of --edges and --packets");
	if (verify && (edges || packets))
		bt_die_usage("--verify prints no view");
	if (verify)
		return bt_ipt_verify(bt_sole_operand(argc, argv, "CAPTURE"));

	bt_folder_load(&trace, bt_sole_operand(argc, argv, "FOLDER"));
	bt_pt_check_start(trace.buffers, &outcome);
	if (packets)
		bt_ipt_list_packets(&trace, &outcome);
	else
		show_edges(&trace, &outcome);
	bt_outcome_report(&outcome, &trace);
	bt_trace_close(&trace);
	return outcome.error ? BT_EXIT_INEXACT : BT_EXIT_OK;
}
