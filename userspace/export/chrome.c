// SPDX-License-Identifier: GPL-2.0
/* Flight recordings in the Trace Event Format: a process for each window, a thread for each CPU. */
#include <linux/kernel.h>
#include <stdlib.h>

#include "capture/flight.h"
#include "export.h"
#include "history/reader.h"
#include "lib/program.h"
#include "quote.h"
#include "view/verdict.h"

#define NS_PER_US	1000
#define METADATA	"__metadata"

/* A line that begins a slice or is an instant; or, without a line, the end of a slice. */
struct event {
	struct bt_line line;
	u64 ns;
	char phase;
};

/*
 * A stint is a part of the history with one stack, as between two task switches. The functions
 * that were running at its start come to light one by one, the innermost first, but must be
 * printed before all else.
 */
struct timeline {
	struct bt_history *history;
	unsigned int pid, tid;
	u64 ns;
	char *task;			/* "NAME-PID", or NULL */

	struct event *events;		/* of the stint */
	size_t nr_events;
	struct event *callers;
	size_t nr_callers;
	bool is_in_caller;		/* the last of those has not ended */
	u16 depths[BT_MAX_DEPTH + 2];	/* of the lines within each open slice */
	size_t nr_open;
};

static void show_start(const struct timeline *timeline, char phase, u64 ns,
		       const char *category)
{
	printf(",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%llu.%03llu", phase, timeline->pid,
	       timeline->tid, ns / NS_PER_US, ns % NS_PER_US);
	printf(",\"cat\":\"%s\"", category);
}

static void show_code(const struct timeline *timeline, const char *key, u64 version, u64 ip,
		      bool as_function)
{
	struct bt_name name;

	bt_name_of(&timeline->history->names, version, ip, &name);
	printf("\"%s\":\"", key);
	bt_json_escape(name.name);
	if (!*name.name)
		printf("0x%llx", ip);
	else if (!as_function)
		printf("+0x%llx/0x%x", ip - name.start, name.size);
	if (*name.module) {
		fputs(" [", stdout);
		bt_json_escape(name.module);
		putchar(']');
	}
	putchar('"');
}

static void show_instant(const struct bt_line *line)
{
	fputs(",\"s\":\"t\",\"name\":\"", stdout);
	if (line->type == BT_LINE_MARKER)
		bt_json_escape(line->string);
	else if (line->type == BT_LINE_LOOP)
		printf("loop x%llu", line->to);
	else if (line->type == BT_LINE_PTWRITE)
		printf("ptwrite 0x%llx", line->to);
	else if (line->type == BT_LINE_GAP)
		printf("gap (%s)", bt_loss_names[line->to].reason);
	else
		fputs(line->type == BT_LINE_END ? "end" : "paused", stdout);
	putchar('"');
}

/* Some readers want the name at the end of a slice too, so @line is that of its start. */
static void show_event(const struct timeline *timeline, const struct event *event,
		       const struct bt_line *line)
{
	static const char *const categories[] = {
		[BT_LINE_CALL] = "call", [BT_LINE_JUMP] = "jump", [BT_LINE_ENTER] = "enter",
		[BT_LINE_INTERRUPT] = "interrupt", [BT_LINE_RESUME] = "caller",
		[BT_LINE_MARKER] = "marker", [BT_LINE_LOOP] = "loop", [BT_LINE_PTWRITE] = "ptwrite",
		[BT_LINE_GAP] = "gap", [BT_LINE_END] = "end", [BT_LINE_PAUSE] = "paused",
	};

	show_start(timeline, event->phase, event->ns, categories[line->type]);
	if (event->phase == 'i') {
		show_instant(line);
	} else {
		putchar(',');
		show_code(timeline, "name", line->version, line->to, true);
	}
	fputs(",\"args\":{", stdout);
	if (event->phase != 'E' && line->from && line->type != BT_LINE_LOOP)
		show_code(timeline, "site", line->version, line->from, false);
	fputs("}}", stdout);
}

static void add(struct timeline *timeline, char phase, const struct bt_line *line)
{
	struct event *event = bt_append(&timeline->events, &timeline->nr_events);

	event->phase = phase;
	event->ns = timeline->ns;
	if (!line)
		return;
	event->line = *line;
	event->line.string = line->type == BT_LINE_MARKER ? bt_need(strdup(line->string)) : NULL;
}

static void end_deeper(struct timeline *timeline, int depth)
{
	for (; timeline->nr_open && timeline->depths[timeline->nr_open - 1] > depth;
	     timeline->nr_open--)
		add(timeline, 'E', NULL);
}

static void begin(struct timeline *timeline, const struct bt_line *line, unsigned int depth)
{
	add(timeline, 'B', line);
	timeline->depths[timeline->nr_open++] = depth;
}

/* Ends the function that lines of this depth are in. */
static void end(struct timeline *timeline, int depth)
{
	if (timeline->nr_open) {
		end_deeper(timeline, depth - 1);
	} else if (timeline->is_in_caller) {
		add(timeline, 'E', NULL);
		timeline->is_in_caller = false;
	}
}

/* The flow is at @ip. Outside all slices, that tells of a function which was running before. */
static void notice(struct timeline *timeline, const struct bt_line *line, u64 ip)
{
	u64 ns = timeline->nr_events ? timeline->events[0].ns : timeline->ns;

	if (!ip || timeline->nr_open || timeline->is_in_caller)
		return;
	if (timeline->nr_callers)
		ns = timeline->callers[0].ns;
	timeline->is_in_caller = true;
	*bt_append(&timeline->callers, &timeline->nr_callers) = (struct event){
		{ .to = ip, .version = line->version, .type = BT_LINE_RESUME }, ns, 'B'
	};
}

static void end_stint(struct timeline *timeline)
{
	const struct bt_line *open[ARRAY_SIZE(timeline->depths)];
	const struct event *caller = timeline->callers;
	size_t nr_open = 0;

	end_deeper(timeline, -1);
	end(timeline, 0);
	for (size_t i = timeline->nr_callers; i--;)
		show_event(timeline, &caller[i], &caller[i].line);
	for (size_t i = 0; i < timeline->nr_events; i++) {
		const struct event *event = &timeline->events[i];
		const struct bt_line *line = &event->line;

		if (event->phase == 'B')
			open[nr_open++] = line;
		else if (event->phase == 'E')
			line = nr_open ? open[--nr_open] : &caller++->line;
		show_event(timeline, event, line);
		free((char *)event->line.string);
	}
	timeline->nr_events = 0;
	timeline->nr_callers = 0;
}

static void show_task(const struct timeline *timeline, char phase)
{
	if (!timeline->task)
		return;
	show_start(timeline, phase, timeline->ns, "task");
	bt_json_string(",\"args\":{},\"name\":", timeline->task);
	putchar('}');
}

/* To no task, if @line is NULL. */
static void switch_task(struct timeline *timeline, const struct bt_line *line)
{
	end_stint(timeline);
	show_task(timeline, 'E');
	free(timeline->task);
	timeline->task = line ? bt_format("%s-%llu", line->string, line->to) : NULL;
	show_task(timeline, 'B');
}

static bool loses_stack(const struct bt_line *line)
{
	return line->type == BT_LINE_PAUSE ||
	       (line->type == BT_LINE_GAP && line->to != BT_LOSS_LOOP && line->to != BT_LOSS_NMI);
}

static void add_line(struct timeline *timeline, const struct bt_line *line)
{
	if (line->type != BT_LINE_LOOP)
		end_deeper(timeline, line->depth);
	switch (line->type) {
	case BT_LINE_TAKEN:
	case BT_LINE_NOT_TAKEN:
		notice(timeline, line, line->from);
		break;
	case BT_LINE_CALL:
	case BT_LINE_INTERRUPT:
	case BT_LINE_ENTER:
		notice(timeline, line, line->from);
		begin(timeline, line, line->depth + 1);
		break;
	case BT_LINE_JUMP:
		notice(timeline, line, line->from);
		if (line->to_function) {
			end(timeline, line->depth);
			begin(timeline, line, line->depth);
		}
		break;
	case BT_LINE_RETURN:
	case BT_LINE_IRET:
		end(timeline, line->depth);
		notice(timeline, line, line->to);
		break;
	case BT_LINE_RESUME:
		if (!timeline->nr_open)
			end_stint(timeline);
		notice(timeline, line, line->to);
		break;
	case BT_LINE_TASK:
		switch_task(timeline, line);
		break;
	case BT_LINE_LEAVE:
		end_stint(timeline);
		break;
	default:
		add(timeline, 'i', line);
		if (loses_stack(line))
			end_stint(timeline);
	}
}

static void show_track(struct timeline *timeline, const struct bt_window *window, void *memory,
		       u64 loss[BT_NR_LOSSES])
{
	struct bt_history *history = bt_history_open(window, memory, BT_HISTORY_MEMORY);

	bt_history_add_losses(history, loss);
	if (history->survey.has_events && !history->survey.first_tsc)
		bt_warn("the trace of CPU %u has no times; record with --tsc", window->cpu);
	timeline->history = history;
	timeline->ns = bt_window_ns(window, history->survey.first_tsc);
	show_start(timeline, 'M', 0, METADATA);
	printf(",\"name\":\"thread_name\",\"args\":{\"name\":\"CPU %u\"}}", window->cpu);
	while (bt_history_next(history)) {
		const struct bt_line *line = bt_history_line(history);

		timeline->ns = max(timeline->ns, bt_window_ns(window, line->tsc));
		add_line(timeline, line);
	}
	switch_task(timeline, NULL);
}

/* Viewers want the numbers of threads to differ among processes too. */
static void show_recording(struct timeline *timeline, const struct bt_flight *flight,
			   const struct bt_recording *recording, u64 loss[BT_NR_LOSSES])
{
	void *memory = bt_alloc_pages(BT_HISTORY_MEMORY);
	struct bt_window window;

	timeline->pid = ++timeline->tid;
	show_start(timeline, 'M', 0, METADATA);
	fputs(",\"name\":\"process_name\",\"args\":{\"name\":\"", stdout);
	if (recording->about.number)
		printf("window %u: ", recording->about.number);
	bt_json_escape(recording->about.number ? recording->about.cause : "present window");
	fputs("\"}}", stdout);

	bt_recording_add_losses(recording, loss);
	for (size_t i = 0; i < recording->nr_tracks; i++) {
		if (bt_track_is_silent(&recording->tracks[i]))
			continue;
		timeline->tid++;
		bt_flight_window(flight, recording, &recording->tracks[i], &window);
		show_track(timeline, &window, memory, loss);
	}
	bt_free_pages(memory, BT_HISTORY_MEMORY);
}

void bt_export_chrome(const struct bt_flight *flight, u64 loss[BT_NR_LOSSES])
{
	struct timeline timeline = {};

	/* Each event that follows starts with a comma. */
	puts("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
	fputs("{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"ts\":0,\"cat\":\"" METADATA "\",", stdout);
	fputs("\"name\":\"process_sort_index\",\"args\":{\"sort_index\":0}}", stdout);
	for (size_t i = 0; i < flight->nr_recordings; i++)
		show_recording(&timeline, flight, &flight->recordings[i], loss);
	printf("\n],\"otherData\":{\"exact\":%s}}\n", bt_is_exact(loss) ? "true" : "false");
	free(timeline.events);
	free(timeline.callers);
}
