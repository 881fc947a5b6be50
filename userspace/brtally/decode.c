// SPDX-License-Identifier: GPL-2.0
/* brtally decode: a trace to its edges, a named view or its packets. */
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "capture/capture.h"
#include "commands.h"
#include "lib/counts.h"
#include "lib/parse.h"
#include "lib/pass.h"
#include "lib/program.h"
#include "lib/symbols.h"
#include "view/named.h"
#include "view/verdict.h"

static const char usage[] =
	"Usage: brtally decode VIEW [OPTION...] PATH\n"
	"Decodes Intel PT, Arm ETMv4 or Arm ETE trace.\n"
	"\n"
	"Views:\n"
	"  --edges      FROM TO COUNT (hex, hex, decimal) for each branch and target\n"
	"  --branches   TAKEN NOT_TAKEN SITE for each conditional branch\n"
	"  --functions  CALLS INSTRUCTIONS NAME\n"
	"  --calls      COUNT SITE CALLEE\n"
	"  --packets    [BUFFER [TRACE_ID]] OFFSET NAME PAYLOAD; needs no code\n"
	"\n"
	"Options:\n"
	"  --exact               fail if any trace was lost\n"
	"  --symbols FILE[@HEX]  take names from an ELF file, kallsyms or System.map,\n"
	"                        loaded HEX bytes higher than it says; may be repeated\n"
	"  --symfs DIR           look for a perf.data's programs under DIR, not under /\n"
	"  --threads N           decode Intel PT in at most N threads; the default is one\n"
	"                        for each CPU, and the result is the same with any number\n"
	"\n"
	"PATH is a capture, a perf.data, a folder of 'perf record --kcore', the folder of\n"
	"an Arm snapshot (with snapshot.ini), or a trace folder of Intel PT, which holds:\n"
	"  trace.pt          the packets\n"
	"  code-ADDRESS.bin  code that was loaded at a hex address; any number of these\n"
	"  filter            optional: up to four IP ranges, as lines '0xFIRST 0xLAST'\n"
	"  cpu               optional: 'family/model[/stepping]', which selects errata\n"
	"\n"
	"Standard error gets '# exact: yes', or '# exact: no' and the reasons.\n"
	"\n"
	"Exit status: 0 printed, 1 bad input or failed output, 2 bad usage,\n"
	"3 printed but not exact (with --exact).\n"
	"\n"
	"Examples:\n"
	"  brtally decode --edges run1 | sort -k3,3nr | head    # the hottest edges\n"
	"  brtally decode --functions perf.data | head\n"
	"  brtally decode --calls --symbols vmlinux snapshot\n"
	"  brtally decode --packets run1 | grep -v pad | less\n";

/* The first are the values of enum bt_view_kind, from 1. */
enum {
	BRANCHES = BT_VIEW_BRANCHES + 1,
	FUNCTIONS = BT_VIEW_FUNCTIONS + 1,
	CALLS = BT_VIEW_CALLS + 1,
	EDGES = 0x100,
	PACKETS,
	EXACT,
	SYMBOLS,
	SYMFS,
	THREADS,
};

struct request {
	int view;
	bool must_be_exact;
	const char *symfs;
	u64 threads;
	struct bt_symbols symbols;
};

static void show_named(struct seq_file *m, enum bt_view_kind kind, struct bt_symbols *symbols,
		       const struct bt_tally *counts)
{
	struct bt_profile profile;
	struct bt_view view;

	bt_profile_build(&profile, symbols, counts);
	if (bt_view_build(&view, kind, &profile))
		bt_die("out of memory");
	for (size_t row = 0; row < view.nr_rows; row++)
		bt_view_show_row(m, &view, row);
	bt_view_free(&view);
	bt_profile_free(&profile);
}

static void show_counts(struct request *request, const struct bt_trace *trace,
			struct bt_outcome *outcome)
{
	struct seq_file output = { stdout };
	struct bt_tally counts;

	bt_counts_init(&counts);
	bt_pass_count(trace, &counts, outcome);
	if (request->view == EDGES) {
		bt_counts_show_edges(&output, &counts);
	} else {
		bt_symbols_load_trace(&request->symbols, trace);
		show_named(&output, request->view - 1, &request->symbols, &counts);
	}
	bt_counts_free(&counts);
}

/* An @ belongs to the name if there is such a file. */
static void load_symbols(struct bt_symbols *symbols, char *argument)
{
	char *at = bt_file_exists(argument) ? NULL : strrchr(argument, '@');
	const char *rest;
	u64 shift = 0;

	if (at) {
		rest = at + 1;
		if (!bt_parse_number(&rest, 16, &shift) || *rest)
			bt_die_usage("--symbols: '%s' is no hex number", at + 1);
		*at = '\0';
	}
	bt_symbols_load(symbols, argument, shift);
}

static unsigned int usable_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? get_nprocs() : CPU_COUNT(&cpus);
}

/* Returns false if there is no more to do. */
static bool parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "edges", no_argument, NULL, EDGES },
		{ "branches", no_argument, NULL, BRANCHES },
		{ "functions", no_argument, NULL, FUNCTIONS },
		{ "calls", no_argument, NULL, CALLS },
		{ "packets", no_argument, NULL, PACKETS },
		{ "exact", no_argument, NULL, EXACT },
		{ "symbols", required_argument, NULL, SYMBOLS },
		{ "symfs", required_argument, NULL, SYMFS },
		{ "threads", required_argument, NULL, THREADS },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = bt_next_option(argc, argv, ":h", options)) != -1) {
		switch (option) {
		case EXACT:
			request->must_be_exact = true;
			break;
		case SYMBOLS:
			load_symbols(&request->symbols, optarg);
			break;
		case SYMFS:
			request->symfs = optarg;
			break;
		case THREADS:
			request->threads = bt_parse_count("--threads", optarg, 1);
			break;
		case 'h':
			fputs(usage, stdout);
			return false;
		default:
			if (request->view && request->view != option)
				bt_die_usage("decode takes only one of the views");
			request->view = option;
		}
	}
	if (!request->view)
		bt_die_usage("decode needs --edges, --branches, --functions, --calls or --packets");
	return true;
}

/* Its trace was decoded when it was made. */
static int show_capture(const struct request *request, const char *path)
{
	static const char *const names[] = {
		[BRANCHES] = "branches", [FUNCTIONS] = "functions", [CALLS] = "calls",
	};
	struct seq_file rows = { stdout }, comments = { stderr };
	struct bt_capture capture;
	bool is_exact;

	if (request->view == PACKETS || request->symbols.nr)
		bt_die_usage("--packets and --symbols do not apply to a capture");
	bt_capture_open(&capture, path);
	bt_capture_show_apart(&rows, &comments, &capture,
			      request->view == EDGES ? "edges" : names[request->view]);
	is_exact = bt_is_exact(capture.loss);
	bt_capture_close(&capture);
	return request->must_be_exact && !is_exact ? BT_EXIT_INEXACT : BT_EXIT_OK;
}

int bt_cmd_decode(int argc, char **argv)
{
	struct bt_outcome outcome = {};
	struct request request = {};
	struct bt_trace trace;
	const char *path;

	if (!parse_options(&request, argc, argv))
		return BT_EXIT_OK;
	path = bt_sole_operand(argc, argv, "PATH");
	if (bt_is_capture(path))
		return show_capture(&request, path);
	bt_trace_open(&trace, path, request.symfs);
	trace.max_threads = request.threads ?: usable_cpus();
	if (request.view == PACKETS)
		bt_pass_list(&trace, &outcome);
	else
		show_counts(&request, &trace, &outcome);
	bt_outcome_report(&outcome, &trace);
	bt_trace_close(&trace);
	return request.must_be_exact && !bt_is_exact(outcome.loss) ? BT_EXIT_INEXACT : BT_EXIT_OK;
}
