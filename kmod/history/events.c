// SPDX-License-Identifier: GPL-2.0
/*
 * The decoder is fed one packet at a time, so what it reports falls into place among
 * the times and notes. Three more scans run ahead of that, and never go back: for the
 * version of text, for the task, and for the next time that the trace tells.
 */
#include <linux/cache.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#include "events.h"
#include "feed.h"
#include "view/verdict.h"

/* With this budget the decoder does one thing at a time, which gives only a few events. */
#define BUDGET		1
#define MAX_QUEUED	16

/* A task that a note names. */
struct task {
	u64 pid;
	struct bt_string name;
};

/* Something happened no later than @until, and at about @tsc. */
struct moment {
	u64 tsc, until;
};

struct timer {
	struct bt_pt_time told;
	bool in_guest;		/* whose TSC has an offset of its own */
};

struct bt_events {
	struct bt_feed feed;
	struct bt_scan scan;		/* just past @packet */
	struct bt_pt_packet packet;
	struct bt_string string;
	bool is_fed;			/* @packet is, but it has yet to take effect here */
	bool traced;
	bool ended;

	struct timer time;
	struct bt_scan time_scan;	/* just past the packet that told @later */
	struct timer later;
	u64 last_tsc;			/* of the latest event */
	/* The decoder reports an edge when the flow leaves its target. This is when it came. */
	struct moment arrival;
	bool by_hop;

	struct bt_scan task_scan;	/* just past the BT_NOTE_TASK_OUT of @next_out */
	struct task next_out, last_in, task;
	bool has_next_out, has_last_in, has_task;
	bool may_have_switched;

	struct bt_event queue[MAX_QUEUED];
	unsigned int nr_queued, nr_taken;
};

static_assert(sizeof(struct bt_events) + SMP_CACHE_BYTES <=
	      BT_WINDOW_MIN_MEMORY - BT_PT_MIN_MEMORY);

static struct moment now(const struct bt_events *events)
{
	return (struct moment){ events->time.told.tsc, events->later.told.tsc };
}

static struct bt_event *add_at(struct bt_events *events, enum bt_event_type type, u64 from, u64 to,
			       struct moment moment)
{
	struct bt_event *event = &events->queue[events->nr_queued++];
	u64 tsc = max(events->last_tsc, moment.tsc);

	events->last_tsc = tsc;
	*event = (struct bt_event){
		.type = type,
		.from = from,
		.to = to,
		.tsc = tsc,
		.slack = tsc ? min_t(u64, max(moment.until, tsc) - tsc, U32_MAX) : 0,
		.version = events->feed.stretch.version,
	};
	return event;
}

static struct bt_event *add(struct bt_events *events, enum bt_event_type type, u64 from, u64 to)
{
	return add_at(events, type, from, to, now(events));
}

static void take_record(void *ctx, const struct bt_record *record)
{
	struct bt_events *events = container_of(ctx, struct bt_events, feed);
	struct bt_event *event;

	if ((record->kind & BT_KIND_MASK) >= BT_RUN)
		return;
	event = add_at(events, BT_EVENT_RECORD, record->from, record->to, events->arrival);
	event->kind = record->kind;
	event->is_direct = events->by_hop;
}

static void take_turn(void *ctx, enum bt_pt_turn turn, u64 ip)
{
	struct bt_events *events = container_of(ctx, struct bt_events, feed);

	switch (turn) {
	case BT_TURN_PACKET:
	case BT_TURN_HOP:
		events->traced = true;
		events->by_hop = turn == BT_TURN_HOP;
		events->arrival = now(events);
		/* The packet that proves a hop may come only after a sleep. */
		if (events->by_hop)
			events->arrival.tsc = 0;
		break;
	case BT_TURN_STRUCK:
		add(events, BT_EVENT_STRUCK, ip, 0);
		break;
	case BT_TURN_OFF:
		if (events->traced)
			add(events, BT_EVENT_OFF, 0, 0);
		events->traced = false;
		break;
	case BT_TURN_RESUMED:
		events->traced = true;
		add(events, BT_EVENT_RESUMED, 0, ip);
		break;
	default:
		add(events, BT_EVENT_GAP, ip, 0)->kind = turn - BT_TURN_LOSS;
		if (turn - BT_TURN_LOSS != BT_LOSS_LOOP)
			events->traced = false;
	}
}

/* @scan is just past @packet. A guest's MTC packets are as good as the host's. */
static void tell_time(struct timer *timer, const struct bt_scan *scan,
		      const struct bt_pt_packet *packet)
{
	if (packet->type == BT_PT_PSB)
		timer->in_guest = bt_scan_psb_is_in_guest(*scan);
	else if (packet->type == BT_PT_PIP)
		timer->in_guest = packet->payload & BT_PT_PIP_NR;
	if (!timer->in_guest || (packet->type != BT_PT_TSC && packet->type != BT_PT_TMA))
		bt_pt_time_update(&timer->told, &scan->window->clock, packet);
}

static void keep_time(struct bt_events *events)
{
	struct bt_pt_packet packet;

	tell_time(&events->time, &events->scan, &events->packet);
	while (events->later.told.tsc <= events->time.told.tsc &&
	       bt_scan_next(&events->time_scan, &packet))
		tell_time(&events->later, &events->time_scan, &packet);
}

/* A task goes by the name that it has when it leaves the CPU, since an exec changes that. */
static void find_task(struct bt_events *events)
{
	struct task *task = &events->next_out;

	while (events->has_next_out && events->task_scan.at < events->scan.at)
		events->has_next_out = bt_scan_find(&events->task_scan, BT_NOTE_TASK_OUT,
						    &task->pid, &task->name);
	if (events->has_last_in && (!events->has_next_out || task->pid != events->last_in.pid))
		task = &events->last_in;
	else if (!events->has_next_out)
		return;
	if (events->has_task && task->pid == events->task.pid &&
	    !strcmp(task->name.text, events->task.name.text))
		return;
	events->task = *task;
	events->has_task = true;
	add(events, BT_EVENT_TASK, 0, task->pid)->string = events->task.name.text;
}

/* Only a task that does something is told of. */
static void catch_up_with_task(struct bt_events *events)
{
	if (events->may_have_switched)
		find_task(events);
	events->may_have_switched = false;
}

static void take_note(struct bt_events *events)
{
	u64 value = bt_note_value(events->packet.payload);
	struct bt_scan ahead;

	switch (bt_scan_note(&events->packet, &events->string)) {
	case BT_NOTE_TASK_OUT:
		events->has_last_in = false;
		events->may_have_switched = true;
		break;
	case BT_NOTE_TASK_IN:
		events->last_in.pid = value;
		events->last_in.name = events->string;
		events->has_last_in = true;
		events->may_have_switched = true;
		break;
	case BT_NOTE_MARKER:
		catch_up_with_task(events);
		add(events, BT_EVENT_MARKER, 0, 0)->string = events->string.text;
		break;
	case BT_NOTE_GAP:
		add(events, BT_EVENT_GAP, 0, 0)->kind = bt_gap_loss(value);
		break;
	case BT_NOTE_PAUSE:
		add(events, BT_EVENT_PAUSE, 0, 0);
		break;
	case BT_NOTE_TEXT:
		ahead = events->scan;
		if (ahead.at < ahead.end)
			bt_feed_next_stretch(&events->feed, &ahead);
		break;
	default:
		break;
	}
}

static void take_packet(struct bt_events *events)
{
	const struct bt_pt_packet *packet = &events->packet;

	if (packet->type == BT_PT_MNT)
		take_note(events);
	else if (packet->type == BT_PT_PTW)
		add(events, BT_EVENT_PTWRITE, 0, packet->payload);
}

static void work(struct bt_events *events)
{
	struct bt_feed *feed = &events->feed;

	if (feed->gave_up) {
		events->ended = true;
	} else if (feed->at < events->scan.at) {
		bt_feed_some(feed, events->scan.at, BUDGET);
	} else if (events->is_fed) {
		events->is_fed = false;
		take_packet(events);
	} else if (bt_scan_next(&events->scan, &events->packet)) {
		events->is_fed = true;
		keep_time(events);
		if (events->packet.type == BT_PT_TIP_PGE || events->packet.type == BT_PT_FUP)
			catch_up_with_task(events);
	} else {
		bt_pt_end(feed->pt);
		events->ended = true;
	}
}

struct bt_events *bt_events_open(const struct bt_window *window, void *memory, size_t size)
{
	size_t own_size = ALIGN(sizeof(struct bt_events), SMP_CACHE_BYTES);
	struct bt_events *events = memory;

	if (size < BT_WINDOW_MIN_MEMORY)
		return NULL;
	memset(events, 0, sizeof(*events));
	bt_feed_start(&events->feed, &events->scan, window, memory + own_size, size - own_size,
		      take_record, take_turn);
	events->time_scan = events->scan;
	events->task_scan = events->scan;
	events->has_next_out = true;
	events->may_have_switched = true;
	return events;
}

const struct bt_event *bt_events_next(struct bt_events *events)
{
	while (events->nr_taken == events->nr_queued) {
		if (events->ended)
			return NULL;
		events->nr_taken = 0;
		events->nr_queued = 0;
		work(events);
	}
	return &events->queue[events->nr_taken++];
}

const struct bt_event *bt_events_next_edge(struct bt_events *events)
{
	const struct bt_event *event;

	while ((event = bt_events_next(events))) {
		if (event->type == BT_EVENT_GAP)
			break;
		if (event->type == BT_EVENT_RECORD && (event->kind & BT_KIND_MASK) <= BT_LAST_EDGE)
			break;
	}
	return event;
}

bool bt_events_cut_off(const struct bt_events *events)
{
	return events->feed.cut_off;
}

bool bt_events_gave_up(const struct bt_events *events)
{
	return events->feed.gave_up;
}

void bt_edge_show(struct seq_file *m, const struct bt_event *event)
{
	if (event->type == BT_EVENT_GAP)
		seq_printf(m, "# gap: %s\n", bt_loss_names[event->kind].reason);
	else
		seq_printf(m, "%llx %llx\n", event->from, event->to);
}
