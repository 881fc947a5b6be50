// SPDX-License-Identifier: GPL-2.0
/* The views of flight recordings that are in order. */
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "flight.h"
#include "history/heading.h"
#include "lib/program.h"
#include "view/verdict.h"

/* Longer lines get no remark. */
#define MAX_REMARKED	8192

struct cpu_reader {
	struct bt_window window;
	void *memory;
};

struct reader {
	enum bt_history_format format;
	struct bt_remarks remarks;
	struct cpu_reader *cpus;
	struct bt_history **histories;
	unsigned int nr_cpus;
	size_t cpu_memory;
	u64 loss[BT_NR_LOSSES];
};

void bt_recording_add_losses(const struct bt_recording *recording, u64 loss[BT_NR_LOSSES])
{
	loss[BT_LOSS_TEXT] += !!(recording->about.flags & BRTALLY_RECORDING_UNWATCHED);
	for (size_t i = 0; i < recording->nr_tracks; i++)
		loss[BT_LOSS_HARDWARE] += bt_track_is_silent(&recording->tracks[i]);
}

void bt_recording_show(struct seq_file *m, const struct bt_recording *recording)
{
	const struct brtally_recording *about = &recording->about;

	bt_heading_show_moment(m, about->number, about->time_ns, about->cpu, about->cause);
	for (size_t i = 0; i < recording->nr_tracks; i++)
		if (bt_track_is_silent(&recording->tracks[i]))
			bt_heading_show_silent(m, recording->tracks[i].about.cpu);
}

static void open_cpu(struct reader *reader, const struct bt_flight *flight,
		     const struct bt_recording *recording, const struct bt_track *track)
{
	struct cpu_reader *cpu = &reader->cpus[reader->nr_cpus];
	struct bt_history *history;

	bt_flight_window(flight, recording, track, &cpu->window);
	cpu->memory = bt_alloc_pages(reader->cpu_memory);
	history = bt_heading_open(reader->format, &cpu->window, cpu->memory, reader->cpu_memory,
				  reader->loss);
	reader->histories[reader->nr_cpus++] = history;
}

/* The CPU that triggered comes last. */
static void open_cpus(struct reader *reader, const struct bt_flight *flight,
		      const struct bt_recording *recording)
{
	const struct bt_track *last = NULL;

	reader->cpu_memory = bt_heading_memory(recording->nr_tracks ?: 1);
	reader->cpus = bt_need(calloc(recording->nr_tracks + 1, sizeof(*reader->cpus)));
	reader->histories = bt_need(calloc(recording->nr_tracks + 1, sizeof(*reader->histories)));
	for (size_t i = 0; i < recording->nr_tracks; i++) {
		const struct bt_track *track = &recording->tracks[i];

		if (bt_track_is_silent(track))
			continue;
		if (recording->about.number && track->about.cpu == recording->about.cpu)
			last = track;
		else
			open_cpu(reader, flight, recording, track);
	}
	if (last)
		open_cpu(reader, flight, recording, last);
}

/* The present line of @history, which is also that of @merge unless that is NULL. */
static void show_line(struct seq_file *m, struct bt_remarks remarks, struct bt_history *history,
		      const struct bt_merge *merge)
{
	char text[MAX_REMARKED];
	struct seq_file line = { .buf = text, .size = sizeof(text) };

	if (merge)
		bt_merge_show(remarks.show ? &line : m, merge);
	else
		bt_history_show(remarks.show ? &line : m, history);
	if (seq_has_overflowed(&line)) {
		show_line(m, (struct bt_remarks){}, history, merge);
	} else if (remarks.show) {
		seq_write(m, text, line.count - 1);
		remarks.show(remarks.ctx, m, history);
		seq_putc(m, '\n');
	}
}

static void show_cpu(struct seq_file *m, const struct reader *reader, unsigned int i)
{
	const struct cpu_reader *cpu = &reader->cpus[i];
	const struct bt_event *edge;
	struct bt_events *events;

	bt_heading_show_cpu(m, reader->format, reader->histories[i], cpu->window.cpu);
	if (reader->format == BT_HISTORY_TREE) {
		while (bt_history_next(reader->histories[i]))
			show_line(m, reader->remarks, reader->histories[i], NULL);
	} else if (reader->format == BT_HISTORY_RAW) {
		events = bt_events_open(&cpu->window, cpu->memory, reader->cpu_memory);
		while ((edge = bt_events_next_edge(events)))
			bt_edge_show(m, edge);
	}
}

static void show_merged(struct seq_file *m, const struct reader *reader)
{
	struct bt_merge merge;

	bt_merge_show_columns(m);
	bt_merge_init(&merge, reader->histories, reader->nr_cpus);
	while (bt_merge_next(&merge))
		show_line(m, reader->remarks, merge.histories[0], &merge);
}

static void show_recording(struct seq_file *m, struct reader reader, const struct bt_flight *flight,
			   const struct bt_recording *recording)
{
	bt_recording_add_losses(recording, reader.loss);
	open_cpus(&reader, flight, recording);
	bt_verdict_show(m, reader.loss);
	bt_recording_show(m, recording);
	if (!reader.nr_cpus)
		bt_heading_show_empty(m);
	for (unsigned int i = 0; i < reader.nr_cpus; i++)
		show_cpu(m, &reader, i);
	if (reader.format == BT_HISTORY_MERGED && reader.nr_cpus)
		show_merged(m, &reader);

	for (unsigned int i = 0; i < reader.nr_cpus; i++)
		bt_free_pages(reader.cpus[i].memory, reader.cpu_memory);
	free(reader.histories);
	free(reader.cpus);
}

bool bt_flight_show_remarked(struct seq_file *m, const struct bt_flight *flight, const char *view,
			     struct bt_remarks remarks)
{
	for (int format = 0; format < BT_NR_HISTORY_FORMATS; format++) {
		if (strcmp(view, bt_history_names[format]))
			continue;
		for (size_t i = 0; i < flight->nr_recordings; i++)
			show_recording(m, (struct reader){ format, remarks }, flight,
				       &flight->recordings[i]);
		return true;
	}
	return false;
}

bool bt_flight_show(struct seq_file *m, const struct bt_flight *flight, const char *view)
{
	return bt_flight_show_remarked(m, flight, view, (struct bt_remarks){});
}
