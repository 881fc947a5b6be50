// SPDX-License-Identifier: GPL-2.0
/* The last lines come from the last bytes: more and more of those, until they are enough. */
#include <linux/cache.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/seq_file.h>
#include <linux/string.h>
#include <linux/types.h>

#include "reader.h"

#define FIRST_BYTES	(BT_TAIL_MAX_BYTES / 64)
#define GROWTH		4
/* For each pass, of which there are at most 11. The most bytes take about half of it. */
#define MAX_WORK	40000000
#define LINE_SIZE	1024

struct tail {
	struct bt_window window;
	struct bt_history *history;
	u64 nr_lines;
	u8 depths[BT_TAIL_MAX_LINES];	/* of the last lines, as a ring */

	void (*print)(void *ctx, const char *line);
	struct seq_file file;
	char text[LINE_SIZE];
};

#define OWN_SIZE	ALIGN(sizeof(struct tail), SMP_CACHE_BYTES)

static_assert(OWN_SIZE + BT_HISTORY_MIN_MEMORY <= BT_TAIL_MEMORY);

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
	while (bt_history_next(tail->history))
		tail->depths[tail->nr_lines++ % BT_TAIL_MAX_LINES] = tail->history->line->depth;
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
		    (has_ending && tail->nr_lines > 2 * nr_lines))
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
	u64 first;

	tail->window = *window;
	tail->window.max_work = MAX_WORK;
	tail->print = print;
	nr_lines = min_t(unsigned int, nr_lines, BT_TAIL_MAX_LINES);
	if (!nr_lines)
		return;
	find_lines(tail, window, nr_lines);
	first = tail->nr_lines - min_t(u64, nr_lines, tail->nr_lines);
	for (u64 i = first; i < tail->nr_lines; i++)
		style.outdent = min_t(unsigned int, style.outdent,
				      tail->depths[i % BT_TAIL_MAX_LINES]);
	if (!tail->nr_lines)
		print_heading(tail, 0);

	bt_history_rewind(tail->history);
	for (u64 i = 0; i < tail->nr_lines && bt_history_next(tail->history); i++) {
		if (i < first)
			continue;
		if (i == first)
			print_heading(tail, tail->nr_lines - first);
		bt_show_time(begin_line(tail), window, tail->history->line->tsc, 0);
		bt_show_line(&tail->file, tail->history, style);
		end_line(tail);
	}
}
