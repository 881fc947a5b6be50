// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#include "reader.h"

#define OWN_SIZE	ALIGN(sizeof(struct bt_history), SMP_CACHE_BYTES)
#define NAMES_SHARE	4
/* A deeper start would leave little room for what it calls. */
#define MAX_OUTSET_DEPTH	24

static_assert(BT_HISTORY_MIN_MEMORY / NAMES_SHARE >= BT_NAMES_MIN_MEMORY);
static_assert(OWN_SIZE + BT_HISTORY_MIN_MEMORY / NAMES_SHARE + BT_WINDOW_MIN_MEMORY <=
	      BT_HISTORY_MIN_MEMORY);

static void note_event(struct bt_survey *survey, const struct bt_event *event)
{
	typeof(*survey->slack) *class = &survey->slack[fls(event->slack)];

	if (event->type == BT_EVENT_GAP)
		survey->loss[event->kind]++;
	if (!event->tsc)
		return;
	survey->first_tsc = survey->first_tsc ?: event->tsc;
	survey->last_tsc = event->tsc;
	if (event->type == BT_EVENT_RECORD) {
		class->count++;
		class->most = max(class->most, event->slack);
	}
}

static void survey_window(struct bt_history *history)
{
	struct bt_events *events = bt_events_open(history->window, history->memory, history->size);
	struct bt_survey *survey = &history->survey;
	struct bt_tree *tree = &history->tree;
	const struct bt_event *event;

	bt_tree_start(tree, &history->names, NULL, (struct bt_outset){});
	while ((event = bt_events_next(events))) {
		note_event(survey, event);
		bt_tree_add(tree, event);
	}
	survey->has_events = tree->nr_events;
	survey->outset = tree->outset;
	survey->outset.depth = min_t(unsigned int, tree->outset.depth, MAX_OUTSET_DEPTH);
	survey->cut_off = bt_events_cut_off(events);
	survey->gave_up = bt_events_gave_up(events);
	if (!survey->gave_up)
		survey->ending = bt_stack_ending(tree->stack, history->window);
}

void bt_history_rewind(struct bt_history *history)
{
	memset(&history->fold, 0, sizeof(history->fold));
	bt_tree_start(&history->tree, &history->names, &history->fold, history->survey.outset);
	history->events = bt_events_open(history->window, history->memory, history->size);
	history->line = NULL;
	history->has_task = false;
}

struct bt_history *bt_history_open(const struct bt_window *window, void *memory, size_t size)
{
	size_t for_names = ALIGN_DOWN(size / NAMES_SHARE, SMP_CACHE_BYTES);
	struct bt_history *history = memory;

	if (size < BT_HISTORY_MIN_MEMORY)
		return NULL;
	memset(history, 0, sizeof(*history));
	history->window = window;
	bt_names_init(&history->names, window, memory + OWN_SIZE, for_names);
	history->memory = memory + OWN_SIZE + for_names;
	history->size = size - OWN_SIZE - for_names;
	survey_window(history);
	bt_history_rewind(history);
	return history;
}

void bt_history_add_losses(const struct bt_history *history, u64 loss[BT_NR_LOSSES])
{
	for (unsigned int i = 0; i < BT_NR_LOSSES; i++)
		loss[i] += history->survey.loss[i];
}

static void take_event(struct bt_history *history)
{
	const struct bt_event *event = bt_events_next(history->events);
	const struct bt_cut *ending = &history->survey.ending;

	if (event && history->tree.nr_events + 1 != ending->nr) {
		bt_tree_add(&history->tree, event);
		return;
	}
	if (event)
		bt_tree_end(&history->tree, event, ending->ip);
	bt_fold_end(&history->fold);
	history->events = NULL;
}

bool bt_history_next(struct bt_history *history)
{
	const struct bt_line *line;

	while (!(line = bt_fold_take(&history->fold)) && history->events)
		take_event(history);
	history->line = line;
	if (line && line->type == BT_LINE_TASK) {
		size_t length = strnlen(line->string, sizeof(history->task) - 1);

		memcpy(history->task, line->string, length);
		history->task[length] = '\0';
		history->pid = line->to;
		history->has_task = true;
	}
	return line;
}

const struct bt_line *bt_history_line(const struct bt_history *history)
{
	return history->line;
}
