// SPDX-License-Identifier: GPL-2.0
/* brtally top: the hottest functions of each interval, live. */
#include <fcntl.h>
#include <getopt.h>
#include <linux/kernel.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "capture/save.h"
#include "commands.h"
#include "lib/debugfs.h"
#include "lib/hot.h"
#include "lib/parse.h"
#include "lib/program.h"
#include "lib/signals.h"
#include "view/verdict.h"

#define BATCH_LINES	20
/* The most comments of a table, one about a pause, and the cursor's line. */
#define OTHER_LINES	7
#define NEW_SCREEN	"\033[H\033[J"

static const char usage[] =
	"Usage: brtally top [OPTION...]\n"
	"Shows the functions that ran the most instructions in each interval, until Ctrl-C.\n"
	"If tracing is off, it is on for that long. The module's settings apply.\n"
	"\n"
	"  -b, --batch         one table after another; the default without a terminal\n"
	"  -n, --intervals N   end after N tables\n"
	"  -l, --lines N       show N functions, or all with 0 (a screenful; 20 in a batch)\n"
	"  --clear             drop the counts that a paused module holds\n"
	"\n"
	"Exit status: 0 shown, 1 the module cannot be used or failed output, 2 bad usage.\n"
	"\n"
	"Examples:\n"
	"  brtally top\n"
	"  brtally top -n 10 -l 5 > hot.txt\n";

struct top {
	bool batch, clear;
	u64 lines;		/* 0 for the default */
	u64 max_tables;

	struct bt_hot hot;
	u64 nr_tables;
	u64 next_number;	/* of the interval that is due */
	bool has_old_counts;	/* from before we watched */
};

static atomic_bool has_paused;

/* Returns false if there is nothing more to do. */
static bool parse_options(struct top *top, int argc, char **argv)
{
	static const struct option options[] = {
		{ "batch", no_argument, NULL, 'b' },
		{ "intervals", required_argument, NULL, 'n' },
		{ "lines", required_argument, NULL, 'l' },
		{ "clear", no_argument, NULL, 'c' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = bt_next_option(argc, argv, ":bhl:n:", options)) != -1) {
		switch (option) {
		case 'b':
			top->batch = true;
			break;
		case 'n':
			top->max_tables = bt_parse_count("--intervals", optarg, 1);
			break;
		case 'l':
			top->lines = bt_parse_count("--lines", optarg, 0) ?: U64_MAX;
			break;
		case 'c':
			top->clear = true;
			break;
		case 'h':
			fputs(usage, stdout);
			return false;
		}
	}
	if (optind < argc)
		bt_die_usage("'%s' is one argument too many", argv[optind]);
	top->batch |= !isatty(STDOUT_FILENO);
	return true;
}

/* These two are safe in a signal handler. */
static bool is_tracing(void)
{
	int fd = open(BT_DEBUGFS "/enable", O_RDONLY | O_CLOEXEC);
	char state;
	bool is_on = read(fd, &state, 1) == 1 && state == '1';

	close(fd);
	return is_on;
}

static bool write_zero(const char *path)
{
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	bool written = write(fd, "0", 1) == 1;

	close(fd);
	return written;
}

/* Whoever else has paused the module wants its counts, even after resuming. */
static void hand_back(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	if (!has_paused && is_tracing() && write_zero(BT_DEBUGFS "/enable"))
		write_zero(BT_DEBUGFS "/clear");
}

/* A handler works even while a pager keeps us waiting in a write. */
static void end_by_signal(int number)
{
	hand_back();
	signal(number, SIG_DFL);
	/* It arrives when we return, as that restores the mask. */
	raise(number);
}

static void take_module(bool may_clear)
{
	if (!may_clear && bt_module_has_results())
		bt_die("the module holds earlier results; save them, or add --clear to drop them");
	/* The lock lasts as long as the program. */
	if (flock(bt_debugfs_open("enable", O_RDONLY), LOCK_EX | LOCK_NB))
		bt_die("another brtally is recording");
	for (int number = 1; number < NSIG; number++)
		if (bt_signal_is_fatal(number))
			signal(number, end_by_signal);
	atexit(hand_back);
	bt_debugfs_write("clear", "");
}

static u64 interval_ms(void)
{
	char *text = bt_debugfs_read("interval_ms", NULL);
	u64 ms = strtoull(text, NULL, 10);

	free(text);
	return ms;
}

static void show_delay(const struct top *top, const struct brtally_interval *interval)
{
	struct timespec now;
	double age;

	clock_gettime(CLOCK_MONOTONIC, &now);
	age = now.tv_sec + (now.tv_nsec - (double)interval->end_ns) / 1e9;
	if (interval->number > top->next_number)
		printf("# fell behind: this includes %llu earlier intervals\n",
		       interval->number - top->next_number);
	if (age > 1 && age * 1000 > interval_ms())
		printf("# fell behind: this was %.1f s ago\n", age);
}

static void show_row(const struct bt_hot_row *row, u64 total, int columns)
{
	int used = printf("%6.2f%% %12llu ", 100.0 * row->instructions / total, row->instructions);

	/* Labels are ASCII. A negative precision is none. */
	printf("%.*s\n", columns ? max(columns - used, 1) : -1, row->label);
}

static void show_table(struct top *top, const struct brtally_interval *interval)
{
	struct bt_hot *hot = &top->hot;
	struct winsize screen = {};
	u64 lines = BATCH_LINES;

	if (!top->batch && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) && screen.ws_row)
		lines = max(screen.ws_row - OTHER_LINES, 1);
	lines = min_t(u64, top->lines ?: lines, hot->nr_rows);

	fputs(!top->batch ? NEW_SCREEN : top->nr_tables ? "\n" : "", stdout);
	bt_verdict_show(&(struct seq_file){ stdout }, hot->loss);
	printf("# interval %llu: %llu instructions in %zu functions\n", interval->number,
	       hot->instructions, hot->nr_rows);
	show_delay(top, interval);
	puts("# SHARE INSTRUCTIONS NAME");
	bt_hot_sort(hot);
	for (size_t i = 0; i < lines; i++)
		show_row(hot->rows[i], hot->instructions, screen.ws_col);
	top->nr_tables++;
}

static void end_interval(struct top *top, const struct brtally_interval *interval)
{
	bool is_pause = interval->flags & BRTALLY_INTERVAL_PAUSED;

	if (is_pause)
		has_paused = true;
	if (!top->has_old_counts)
		show_table(top, interval);
	if (is_pause)
		puts("# tracing has paused");
	bt_flush_output();
	bt_hot_reset(&top->hot);
	top->next_number = interval->number + 1;
	top->has_old_counts = false;
}

static void watch(struct top *top, struct bt_ring *ring)
{
	while (top->nr_tables < top->max_tables) {
		const struct brtally_record *record = bt_ring_next(ring);

		if (!record) {
			bt_ring_wait(ring, -1);
			continue;
		}
		bt_hot_take(&top->hot, record);
		if (record->type == BRTALLY_INTERVAL)
			end_interval(top, bt_body(record));
		if (record->type == BRTALLY_CLEAR) {
			top->next_number = 0;
			top->has_old_counts = false;
		}
	}
}

int bt_cmd_top(int argc, char **argv)
{
	struct top top = { .max_tables = U64_MAX };
	struct bt_ring ring;
	bool is_ours;

	if (!parse_options(&top, argc, argv))
		return BT_EXIT_OK;
	if (bt_module_is_in_flight())
		bt_die("flight mode has no counts; write 'count' to " BT_DEBUGFS "/mode");
	if (!interval_ms())
		bt_die("no interval would end, since " BT_DEBUGFS "/interval_ms is 0");
	is_ours = !is_tracing();
	if (is_ours)
		take_module(top.clear);
	bt_ring_open(&ring, 0);
	if (is_ours)
		bt_debugfs_write("enable", "1");
	top.has_old_counts = !is_ours;
	watch(&top, &ring);
	bt_ring_close(&ring);
	bt_hot_free(&top.hot);
	return BT_EXIT_OK;
}
