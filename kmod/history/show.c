// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/seq_file.h>
#include <linux/string.h>
#include <linux/string_helpers.h>
#include <linux/types.h>

#include "reader.h"
#include "view/function.h"
#include "view/verdict.h"

#define NS_PER_MS	1000000ULL
#define NS_PER_SECOND	1000000000ULL
#define FRACTION_WIDTH	10	/* with the point */

#define TIME_WIDTH	15
#define TASK_WIDTH	16
#define INDENT		2
/* Deeper lines are indented no further. */
#define MAX_LEVELS	48

static u64 ticks_to_ns(const struct bt_window *window, u64 ticks)
{
	u32 khz = window->tsc_khz;

	return khz ? ticks / khz * NS_PER_MS + ticks % khz * NS_PER_MS / khz : ticks;
}

u64 bt_window_ns(const struct bt_window *window, u64 tsc)
{
	s64 ticks = sign_extend64(tsc - window->anchor_tsc, BT_PT_TSC_BITS - 1);

	if (!tsc || !window->tsc_khz)
		return tsc;
	if (ticks >= 0)
		return window->anchor_ns + ticks_to_ns(window, ticks);
	return window->anchor_ns - min(window->anchor_ns, ticks_to_ns(window, -ticks));
}

void bt_show_time(struct seq_file *m, const struct bt_window *window, u64 tsc, int width)
{
	u64 ns = bt_window_ns(window, tsc);

	if (!tsc)
		seq_printf(m, "%*s", width, "?");
	else if (!window->tsc_khz)
		seq_printf(m, "%*llu", width, tsc);
	else
		seq_printf(m, "%*llu.%09llu", max(width - FRACTION_WIDTH, 0), ns / NS_PER_SECOND,
			   ns % NS_PER_SECOND);
}

/* What users wrote must not make lines; nor columns, if it is @one_word. */
static void show_text(struct seq_file *m, const char *text, bool one_word)
{
	seq_escape_str(m, text, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, one_word ? " \\" : "\\");
}

void bt_show_task(struct seq_file *m, const struct bt_history *history)
{
	show_text(m, history->task, true);
	seq_printf(m, "-%llu", history->pid);
}

/* The line's address @ip, after @words. */
static void show_code(struct seq_file *m, struct bt_history *history, struct bt_style style,
		      const char *words, u64 ip, bool as_function)
{
	struct bt_function function = {};
	struct bt_symbol symbol = {};
	struct bt_name name;

	bt_name_of(&history->names, history->line->version, ip, &name);
	symbol.size = name.size;
	function.symbol = &symbol;
	function.name = name.name;
	function.module = name.module;
	seq_puts(m, words);
	if (as_function)
		bt_function_show(m, &function);
	else
		bt_site_show(m, &function, !*name.name && style.for_log ? 0 : ip - name.start);
}

/* The words before each address of a line; NULL where it has none. */
static const struct {
	const char *to, *from;
} wordings[] = {
	[BT_LINE_TAKEN]		= { NULL, "taken " },
	[BT_LINE_NOT_TAKEN]	= { NULL, "not-taken " },
	[BT_LINE_CALL]		= { "call ", " from " },
	[BT_LINE_JUMP]		= { "jump ", " from " },
	[BT_LINE_RETURN]	= { "return to ", NULL },
	[BT_LINE_INTERRUPT]	= { "interrupt ", " at " },
	[BT_LINE_IRET]		= { "iret to ", NULL },
	[BT_LINE_ENTER]		= { "enter ", NULL },
	[BT_LINE_RESUME]	= { "resume at ", NULL },
	[BT_LINE_END]		= { NULL, "end at " },
};

void bt_show_line(struct seq_file *m, struct bt_history *history, struct bt_style style)
{
	const struct bt_line *line = history->line;
	int levels = line->depth - (int)style.outdent;

	seq_printf(m, " %*s", INDENT * clamp(levels, 0, MAX_LEVELS), "");
	switch (line->type) {
	case BT_LINE_LEAVE:
		seq_puts(m, "leave");
		break;
	case BT_LINE_PAUSE:
		seq_puts(m, "paused");
		break;
	case BT_LINE_PTWRITE:
		seq_puts(m, "ptwrite");
		if (!style.for_log)
			seq_printf(m, " 0x%llx", line->to);
		break;
	case BT_LINE_LOOP:
		seq_printf(m, "loop x%llu of the last ", line->to);
		if (line->from == 1)
			seq_puts(m, "line");
		else
			seq_printf(m, "%llu lines", line->from);
		break;
	case BT_LINE_TASK:
		seq_puts(m, "task ");
		bt_show_task(m, history);
		break;
	case BT_LINE_MARKER:
		seq_puts(m, "marker ");
		show_text(m, line->string, false);
		break;
	case BT_LINE_GAP:
		seq_printf(m, "gap (%s)", bt_loss_names[line->to].reason);
		if (line->from)
			show_code(m, history, style, " at ", line->from, false);
		break;
	default:
		if (wordings[line->type].to)
			show_code(m, history, style, wordings[line->type].to, line->to,
				  line->to_function);
		if (wordings[line->type].from)
			show_code(m, history, style, wordings[line->type].from, line->from, false);
	}
}

void bt_history_show_columns(struct seq_file *m)
{
	seq_puts(m, "# TIME WHAT\n");
}

void bt_history_show(struct seq_file *m, struct bt_history *history)
{
	bt_show_time(m, history->window, history->line->tsc, TIME_WIDTH);
	bt_show_line(m, history, (struct bt_style){});
	seq_putc(m, '\n');
}

void bt_merge_show_columns(struct seq_file *m)
{
	seq_puts(m, "# TASK-PID [CPU] CONTEXT TIME: WHAT\n");
}

void bt_merge_show(struct seq_file *m, const struct bt_merge *merge)
{
	static const char * const contexts[] = {
		[BT_CONTEXT_TASK] = "task",
		[BT_CONTEXT_SOFTIRQ] = "softirq",
		[BT_CONTEXT_HARDIRQ] = "hardirq",
		[BT_CONTEXT_NMI] = "nmi",
		[BT_CONTEXT_UNKNOWN] = "?",
	};
	struct bt_history *history = merge->histories[0];
	const char *task = history->has_task ? history->task : "<...>";

	seq_printf(m, "%*s", max(TASK_WIDTH - (int)strlen(task), 0), "");
	show_text(m, task, true);
	if (history->has_task)
		seq_printf(m, "-%-7llu", history->pid);
	else
		seq_printf(m, "-%-7s", "?");
	seq_printf(m, " [%03u] %-7s ", history->window->cpu, contexts[history->line->context]);
	bt_show_time(m, history->window, history->line->tsc, TIME_WIDTH);
	seq_putc(m, ':');
	bt_show_line(m, history, (struct bt_style){});
	seq_putc(m, '\n');
}

/* The slack that @percent of the edges keep within. */
static u32 slack_of(const struct bt_survey *survey, unsigned int percent)
{
	u64 total = 0, within = 0;
	u32 slack = 0;

	for (size_t i = 0; i < BT_SLACK_CLASSES; i++)
		total += survey->slack[i].count;
	for (size_t i = 0; within * 100 < total * percent; i++) {
		within += survey->slack[i].count;
		slack = survey->slack[i].most;
	}
	return slack;
}

static void show_slack(struct seq_file *m, const struct bt_history *history, unsigned int percent)
{
	u32 slack = slack_of(&history->survey, percent);

	seq_printf(m, "%s%llu %s", slack == U32_MAX ? "over " : "",
		   ticks_to_ns(history->window, slack), history->window->tsc_khz ? "ns" : "ticks");
}

void bt_history_show_window(struct seq_file *m, struct bt_history *history)
{
	const struct bt_survey *survey = &history->survey;
	const struct bt_window *window = history->window;

	seq_printf(m, "# cpu %u: ", window->cpu);
	if (survey->first_tsc) {
		bt_show_time(m, window, survey->first_tsc, 0);
		seq_puts(m, " to ");
		bt_show_time(m, window, survey->last_tsc, 0);
		seq_puts(m, ", times uncertain by ");
		show_slack(m, history, 99);
		seq_puts(m, " (99% of branches), at worst ");
		show_slack(m, history, 100);
		seq_putc(m, '\n');
	} else {
		seq_puts(m, survey->has_events ? "no times\n" : "nothing was traced\n");
	}
	if (survey->cut_off)
		seq_printf(m, "# cpu %u: older history is cut off: its code is no longer known\n",
			   window->cpu);
	if (survey->gave_up)
		seq_printf(m, "# cpu %u: decoding was stopped before the end\n", window->cpu);
}
