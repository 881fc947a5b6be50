// SPDX-License-Identifier: GPL-2.0
/*
 * The last lines come from the last bytes: more and more of those, until they are enough.
 * One timer tick would fill them all, so the insides of interrupts that ended are left out.
 */
#include <linux/cache.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/seq_file.h>
#include <linux/string.h>
#include <linux/types.h>

#include "reader.h"

#define FIRST_BYTES	(BT_TAIL_MAX_BYTES / 64)
#define GROWTH		4
/* For each pass, of which there are at most 12. The most bytes take about half of it. */
#define MAX_WORK	40000000
#define LINE_SIZE	1024

struct tail {
	struct bt_window window;
	struct bt_history *history;
	u64 nr_lines;			/* that are not left out */
	u64 nr_known;			/* of those, with a known context */
	/* By context: the lines before this one are of interrupts that ended. */
	u64 ended_before[BT_CONTEXT_UNKNOWN];
	u64 next;			/* the number of the next line, of all */

	void (*print)(void *ctx, const char *line);
	struct seq_file file;
	char text[LINE_SIZE];
};

#define OWN_SIZE	ALIGN(sizeof(struct tail), SMP_CACHE_BYTES)

static_assert(OWN_SIZE + BT_HISTORY_MIN_MEMORY <= BT_TAIL_MEMORY);

/* Whether @line stands and falls with the interrupt that it is in, if any. */
static bool goes_with_context(const struct bt_line *line)
{
	return line->context != BT_CONTEXT_UNKNOWN &&
	       (line->type < BT_LINE_TASK || line->type == BT_LINE_END);
}

/* Returns how many of the lines that stay have a known context. */
static u64 count_lines(struct tail *tail)
{
	u64 nr_in[BT_CONTEXT_UNKNOWN] = {}, nr_known = 0, nr_others = 0;

	memset(tail->ended_before, 0, sizeof(tail->ended_before));
	for (u64 i = 0; bt_history_next(tail->history); i++) {
		const struct bt_line *line = tail->history->line;

		if (!goes_with_context(line)) {
			nr_others++;
			continue;
		}
		nr_in[line->context]++;
		nr_known++;
		/* Each context can interrupt only those before it. */
		for (unsigned int inner = line->context + 1; inner < BT_CONTEXT_UNKNOWN; inner++) {
			tail->ended_before[inner] = i;
			nr_known -= nr_in[inner];
			nr_in[inner] = 0;
		}
	}
	tail->nr_lines = nr_known + nr_others;
	return nr_known;
}

static void rewind_lines(struct tail *tail)
{
	bt_history_rewind(tail->history);
	tail->next = 0;
}

static const struct bt_line *next_line(struct tail *tail)
{
	while (bt_history_next(tail->history)) {
		const struct bt_line *line = tail->history->line;
		u64 number = tail->next++;

		if (!goes_with_context(line) || number >= tail->ended_before[line->context])
			return line;
	}
	return NULL;
}

/* Counts the lines of the last @size bytes. Returns false if that is too much work. */
static bool try_bytes(struct tail *tail, const struct bt_window *window, size_t size)
{
	size = min(size, window->size);
	tail->window.trace = window->trace + window->size - size;
	tail->window.size = size;
	tail->history = bt_history_open(&tail->window, (void *)tail + OWN_SIZE,
					BT_TAIL_MEMORY - OWN_SIZE);
	tail->nr_lines = 0;
	if (tail->history->survey.gave_up)
		return false;
	tail->nr_known = count_lines(tail);
	return true;
}

static void find_lines(struct tail *tail, const struct bt_window *window, unsigned int nr_lines)
{
	size_t limit = min_t(size_t, window->size, BT_TAIL_MAX_BYTES), size = FIRST_BYTES;

	for (; try_bytes(tail, window, size); size *= GROWTH) {
		const struct bt_survey *survey = &tail->history->survey;
		bool has_ending = window->ending == BT_END_AT_FREEZE || survey->ending.nr;

		/* The first lines lack their callers, so they may show what is to be hidden. */
		if (size >= limit || survey->cut_off ||
		    (has_ending && tail->nr_known > 2 * nr_lines))
			return;
	}
	if (size > FIRST_BYTES)
		try_bytes(tail, window, size / GROWTH);
}

static struct seq_file *begin_line(struct tail *tail)
{
	memset(tail->text, 0, sizeof(tail->text));
	tail->file.buf = tail->text;
	tail->file.size = sizeof(tail->text) - 1;
	tail->file.count = 0;
	return &tail->file;
}

static void end_line(struct tail *tail)
{
	tail->print(tail->window.config.ctx, tail->text);
}

static void print_heading(struct tail *tail, u64 nr_lines)
{
	const struct bt_history *history = tail->history;
	struct seq_file *m = begin_line(tail);

	seq_printf(m, "# cpu %u: ", tail->window.cpu);
	if (history->survey.gave_up)
		seq_puts(m, "the trace takes too long to decode");
	else if (!nr_lines)
		seq_puts(m, "nothing was traced");
	else
		seq_printf(m, "the last %llu lines", nr_lines);
	if (nr_lines && history->has_task && history->line->type != BT_LINE_TASK) {
		seq_puts(m, ", starting in ");
		bt_show_task(m, history);
	}
	if (history->survey.cut_off && nr_lines == tail->nr_lines)
		seq_puts(m, "; older history is cut off: its code is no longer known");
	end_line(tail);
}

void bt_history_tail(const struct bt_window *window, void *memory, unsigned int nr_lines,
		     void (*print)(void *ctx, const char *line))
{
	struct bt_style style = { .outdent = BT_MAX_DEPTH, .for_log = true };
	struct tail *tail = memset(memory, 0, sizeof(*tail));
	const struct bt_line *line;
	u64 first;

	tail->window = *window;
	tail->window.max_work = MAX_WORK;
	tail->print = print;
	nr_lines = min_t(unsigned int, nr_lines, BT_TAIL_MAX_LINES);
	if (!nr_lines)
		return;
	find_lines(tail, window, nr_lines);
	first = tail->nr_lines - min_t(u64, nr_lines, tail->nr_lines);
	if (!tail->nr_lines) {
		print_heading(tail, 0);
		return;
	}
	rewind_lines(tail);
	for (u64 i = 0; (line = next_line(tail)); i++) {
		if (i >= first)
			style.outdent = min_t(unsigned int, style.outdent, line->depth);
	}

	rewind_lines(tail);
	for (u64 i = 0; (line = next_line(tail)); i++) {
		if (i < first)
			continue;
		if (i == first)
			print_heading(tail, tail->nr_lines - first);
		bt_show_time(begin_line(tail), window, line->tsc, 0);
		bt_show_line(&tail->file, tail->history, style);
		end_line(tail);
	}
}
