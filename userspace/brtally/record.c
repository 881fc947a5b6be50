// SPDX-License-Identifier: GPL-2.0
/* brtally record: a command to a capture. */
#include <getopt.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <string.h>

#include "capture/drain.h"
#include "capture/recorder.h"
#include "capture/save.h"
#include "commands.h"
#include "lib/parse.h"
#include "lib/program.h"

static const char usage[] =
	"Usage: brtally record -o DIR [OPTION...] [--] COMMAND [ARGUMENT...]\n"
	"Traces COMMAND and its children into the capture DIR. A capture that is there\n"
	"already moves to DIR.old.\n"
	"\n"
	"  -o, --output DIR   the capture\n"
	"  -a, --all          trace the whole machine, work items and softirqs too\n"
	"  --pid LIST         trace these processes instead; as with -a, COMMAND then only\n"
	"                     sets the time, and without one Ctrl-C ends it\n"
	"  --clear            drop the counts or windows that the module holds, which\n"
	"                     otherwise move to the capture DIR.before\n"
	"  --max-trace-mb N   keep up to N MiB of raw trace, for 'brtally verify' (256)\n"
	"  --no-trace         keep none\n"
	"\n"
	"Each of these sets the module's file of that name for the run; the others stay as\n"
	"they are. A LIST may be repeated, and a switch takes =0 too.\n"
	"  --mode count|flight     --stop-on LIST     --window all|present  --log-lines N\n"
	"  --privilege kernel|user|both               --contexts task|irq|both\n"
	"  --cpus LIST             --filter LIST      --trace-stop LIST     --cr3-filter PID\n"
	"  --buffer-size-kb N      --ring-size-kb N   --interval-ms N\n"
	"  --drop  --poll  --halt-counters  --gated   --ret-compression     --psb-period N\n"
	"  --tsc   --mtc   --mtc-period N   --cyc     --cyc-threshold N\n"
	"  --ptwrite       --power-events\n"
	"\n"
	"Exit status: COMMAND's; 1 if no capture was written, 2 bad usage, 126 or 127 if\n"
	"COMMAND cannot be run.\n"
	"\n"
	"Examples:\n"
	"  brtally record -o run1 -- ./reproducer\n"
	"  brtally record -o run2 --privilege user --interval-ms 100 -- make\n"
	"  brtally record -o bug -a --mode flight --stop-on warn -- ./reproducer\n";

enum { CLEAR = 0x100, MAX_TRACE, NO_TRACE, FIRST_SETTING };

static const struct option own_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "all", no_argument, NULL, 'a' },
	{ "clear", no_argument, NULL, CLEAR },
	{ "max-trace-mb", required_argument, NULL, MAX_TRACE },
	{ "no-trace", no_argument, NULL, NO_TRACE },
	{ "help", no_argument, NULL, 'h' },
};

static u64 parse_mb(const char *text)
{
	const char *rest = text;
	u64 mb;

	if (!bt_parse_number(&rest, 10, &mb) || *rest || mb > UINT64_MAX / SZ_1M)
		bt_die_usage("--max-trace-mb: '%s' is no number of MiB", text);
	return mb * SZ_1M;
}

int bt_cmd_record(int argc, char **argv)
{
	struct option options[BT_NR_SETTINGS + ARRAY_SIZE(own_options) + 1] = {};
	static struct bt_recorder_options request = {
		.max_trace = BT_DEFAULT_MAX_TRACE_MB * SZ_1M,
	};
	const char *path = NULL;
	struct bt_run run;
	int option;

	bt_settings_list_flags(options, FIRST_SETTING);
	memcpy(options + BT_NR_SETTINGS, own_options, sizeof(own_options));
	while ((option = bt_next_option(argc, argv, "+:aho:", options)) != -1) {
		switch (option) {
		case 'o':
			path = optarg;
			break;
		case 'a':
			request.all = true;
			break;
		case CLEAR:
			request.clear = true;
			break;
		case MAX_TRACE:
			request.max_trace = parse_mb(optarg);
			break;
		case NO_TRACE:
			request.max_trace = 0;
			break;
		case 'h':
			fputs(usage, stdout);
			return BT_EXIT_OK;
		default:
			bt_settings_take_flag(request.values, option - FIRST_SETTING, optarg);
		}
	}
	if (!path)
		bt_die_usage("record needs -o DIR");
	if (request.all && bt_settings_value(request.values, "pid"))
		bt_die_usage("give only one of -a and --pid");
	if (optind == argc && !request.all && !bt_settings_value(request.values, "pid"))
		bt_die_usage("record needs a COMMAND, -a or --pid");

	bt_recorder_begin(&request);
	run = bt_recorder_run(path, argv + optind);
	bt_recorder_end();
	bt_save_announce(path, run.verdict);
	if (strcmp(run.trace, BT_TRACE_WHOLE) && strcmp(run.trace, BT_TRACE_NONE))
		bt_warn("the counts are not affected, but the raw trace is %s", run.trace);
	free(run.verdict);
	return run.status;
}
