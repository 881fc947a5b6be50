// SPDX-License-Identifier: GPL-2.0
/* brtally blame: the branches that predict the failure of a flaky reproducer. */
#include <linux/kernel.h>
#include <math.h>
#include <stdlib.h>

#include "commands.h"
#include "diagnose/suspects.h"
#include "diagnose/trials.h"
#include "lib/parse.h"
#include "lib/program.h"

#define DEFAULT_RUNS		50
#define MAX_RUNS		100000
#define DEFAULT_ROWS		5
#define DEFAULT_SETTLE_MS	100
#define MAX_MS			(7 * 24 * 3600e3)

static const char usage[] =
	"Usage: brtally blame [OPTION...] [--] COMMAND [ARGUMENT...]\n"
	"Runs a flaky COMMAND many times, traces the whole machine, and ranks the ways that\n"
	"branches went by how well they predict a failure. A run fails by its exit status,\n"
	"or if the kernel reports a bug. Ctrl-C ranks the runs so far.\n"
	"\n"
	"  -n, --runs N           the number of runs (50)\n"
	"  --fail-on dmesg:REGEX  a run also fails if the kernel logs a line that matches;\n"
	"                         may be repeated\n"
	"  --timeout TIME         a run also fails if it takes longer, and is killed\n"
	"  --settle TIME          go on tracing after each run, for deferred work (0.1)\n"
	"  --command-only         trace only COMMAND and its children\n"
	"  -o, --output DIR       keep the capture and the output of each run\n"
	"  -l, --lines N          show N rows of each section, or all with 0 (5)\n"
	"  --clear                drop the counts or windows that the module holds\n"
	"TIME is in seconds, or ends in ms, s, m or h.\n"
	"\n"
	"Each of these sets the module's file of that name, as for 'brtally record'.\n"
	"  --privilege kernel|user|both   --contexts task|irq|both   --buffer-size-kb N\n"
	"  --cpus LIST   --filter LIST    --stop-on LIST\n"
	"\n"
	BT_LINES_USAGE
	"\n"
	"Exit status: 0 ranked, 1 the module cannot be used or failed output, 2 bad usage,\n"
	"3 all runs passed or all failed, 126 or 127 if COMMAND cannot be run.\n"
	"\n"
	"Examples:\n"
	"  brtally blame -n 100 -- ./reproducer\n"
	"  brtally blame --module ./foo.ko --fail-on 'dmesg:foo.*timed out' --settle 2 ./test\n";

enum { FAIL_ON = 0x100, TIMEOUT, SETTLE, COMMAND_ONLY, CLEAR, FIRST_SETTING };

static const struct option own_options[] = {
	{ "runs", required_argument, NULL, 'n' },
	{ "fail-on", required_argument, NULL, FAIL_ON },
	{ "timeout", required_argument, NULL, TIMEOUT },
	{ "settle", required_argument, NULL, SETTLE },
	{ "command-only", no_argument, NULL, COMMAND_ONLY },
	{ "output", required_argument, NULL, 'o' },
	{ "lines", required_argument, NULL, 'l' },
	{ "clear", no_argument, NULL, CLEAR },
	{ "help", no_argument, NULL, 'h' },
};

static const char *const settings[] = {
	"privilege", "contexts", "buffer_size_kb", "cpus", "filter", "stop_on",
};

static size_t index_of(const char *file)
{
	size_t index = 0;

	while (strcmp(bt_settings[index].file, file))
		index++;
	return index;
}

static u64 parse_ms(const char *option, const char *text)
{
	static const struct {
		const char *name;
		double ms;
	} units[] = { { "", 1e3 }, { "ms", 1 }, { "s", 1e3 }, { "m", 60e3 }, { "h", 3600e3 } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; unit != text && i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(unit + strspn(unit, " "), units[i].name) && number >= 0 &&
		    number * units[i].ms <= MAX_MS)
			return ceil(number * units[i].ms);
	bt_die_usage("%s takes a time of up to a week, such as 2.5 or 300ms, not '%s'", option,
		     text);
}

static void take_failure(struct bt_trials *trials, const char *text)
{
	size_t prefix = strlen("dmesg:");

	if (strncasecmp(text, "dmesg:", prefix) || !text[prefix])
		bt_die_usage("--fail-on takes dmesg:REGEX, not '%s'", text);
	bt_kernel_log_want(&trials->log, text + prefix);
}

static void take_option(struct bt_trials *trials, u64 *max_rows, int option)
{
	switch (option) {
	case 'n':
		trials->nr_wanted = bt_parse_count("--runs", optarg, 2);
		if (trials->nr_wanted > MAX_RUNS)
			bt_die_usage("--runs takes %d at most", MAX_RUNS);
		break;
	case FAIL_ON:
		take_failure(trials, optarg);
		break;
	case TIMEOUT:
		trials->options.timeout_ms = parse_ms("--timeout", optarg);
		break;
	case SETTLE:
		/* Our own wait must end by its time in every run, or it would predict a hang. */
		trials->options.settle_ms = parse_ms("--settle", optarg) ?: 1;
		break;
	case COMMAND_ONLY:
		trials->options.all = false;
		break;
	case 'o':
		trials->folder = optarg;
		break;
	case 'l':
		*max_rows = bt_parse_count("--lines", optarg, 0) ?: U64_MAX;
		break;
	case CLEAR:
		trials->options.clear = true;
		break;
	case FIRST_SETTING ... FIRST_SETTING + BT_NR_SETTINGS - 1:
		bt_settings_take_flag(trials->options.values, option - FIRST_SETTING, optarg);
		break;
	default:
		bt_lines_option(&trials->files, option, optarg);
	}
}

/* Returns false if there is nothing more to do. */
static bool parse_options(struct bt_trials *trials, u64 *max_rows, int argc, char **argv)
{
	struct option own[ARRAY_SIZE(settings) + ARRAY_SIZE(own_options) + 1] = {};
	struct option flags[BT_NR_SETTINGS], *all;
	int option;

	bt_settings_list_flags(flags, FIRST_SETTING);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		own[i] = flags[index_of(settings[i])];
	memcpy(own + ARRAY_SIZE(settings), own_options, sizeof(own_options));
	all = bt_lines_long_options(own);
	while ((option = bt_next_option(argc, argv, "+:hl:n:o:", all)) != -1 && option != 'h')
		take_option(trials, max_rows, option);
	free(all);
	if (option == 'h') {
		fputs(usage, stdout);
		return false;
	}
	if (optind == argc)
		bt_die_usage("COMMAND is missing");
	trials->command = argv + optind;
	bt_settings_take_flag(trials->options.values, index_of("mode"), "count");
	/* The end of an interval would predict a run that takes longer. */
	bt_settings_take_flag(trials->options.values, index_of("interval_ms"), "0");
	return true;
}

static void show_ranking(struct bt_trials *trials, u64 max_rows)
{
	const char *scope = strstr(trials->failed.comments, "\n# scope: ");
	const u32 *nr_runs = trials->contrast.nr_runs;
	struct bt_table table = {
		&(struct seq_file){ stdout }, &trials->contrast, &trials->failed,
		bt_lines_open(&trials->failed, &trials->files), max_rows
	};

	bt_table_begin(&table);
	if (scope)
		printf("%.*s\n", (int)strcspn(scope + 1, "\n"), scope + 1);
	printf("# %u of %u runs failed\n", nr_runs[BT_BAD], nr_runs[BT_GOOD] + nr_runs[BT_BAD]);
	bt_suspects_show(&table);
	bt_lines_close(table.lines);
}

int bt_cmd_blame(int argc, char **argv)
{
	static struct bt_trials trials = {
		.nr_wanted = DEFAULT_RUNS,
		.options = { .all = true, .stops_at_bugs = true, .settle_ms = DEFAULT_SETTLE_MS },
	};
	const u32 *nr_runs = trials.contrast.nr_runs;
	u64 max_rows = DEFAULT_ROWS;
	bool has_both;

	if (!parse_options(&trials, &max_rows, argc, argv))
		return BT_EXIT_OK;
	bt_trials_run(&trials);
	if (trials.nr_late)
		bt_warn("%llu failures came too late to be traced; raise --settle", trials.nr_late);
	if (trials.log.has_overrun)
		bt_warn("the kernel's log overran, so failures may be missed; raise log_buf_len");
	has_both = nr_runs[BT_GOOD] && nr_runs[BT_BAD];
	if (has_both)
		show_ranking(&trials, max_rows);
	else
		bt_warn("nothing to rank: %u runs passed and %u failed, and it takes both",
			nr_runs[BT_GOOD], nr_runs[BT_BAD]);
	bt_trials_free(&trials);
	return has_both ? BT_EXIT_OK : BT_EXIT_INEXACT;
}
