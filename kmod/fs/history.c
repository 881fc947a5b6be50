// SPDX-License-Identifier: GPL-2.0
/* The files that show windows in order. Each is decoded as it is read, from start to end. */
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "flight.h"
#include "fs.h"
#include "history/heading.h"
#include "trace/session.h"
#include "view/verdict.h"

struct cpu_reader {
	struct bt_window window;
	void *memory;
	struct bt_history *history;
	struct bt_events *events;
};

struct reader {
	enum bt_history_format format;
	struct bt_recording *recordings[BT_MAX_KEPT];
	unsigned int nr_recordings;

	/* Of the recording that is open. */
	struct bt_reading reading;
	struct cpu_reader *cpus;
	unsigned int nr_cpus;
	size_t cpu_memory;
	struct bt_history **merged;
	struct bt_merge merge;
	u64 loss[BT_NR_LOSSES];

	/* The item that is shown next. */
	loff_t pos;
	unsigned int recording, cpu;
	enum { UNREAD, WINDOW_HEADER, CPU_HEADER, MERGE_HEADER, LINE, END } item;
	const struct bt_event *edge;
	int err;
};

static void close_recording(struct reader *reader)
{
	while (reader->nr_cpus)
		kvfree(reader->cpus[--reader->nr_cpus].memory);
	kvfree(reader->cpus);
	kvfree(reader->merged);
	reader->cpus = NULL;
	reader->merged = NULL;
}

static void close_all(struct reader *reader)
{
	close_recording(reader);
	bt_recordings_put(reader->recordings, reader->nr_recordings);
	reader->nr_recordings = 0;
}

static int open_cpu(struct reader *reader, unsigned int nr)
{
	struct cpu_reader *cpu = &reader->cpus[reader->nr_cpus];

	if (!bt_track_is(reader->reading.recording, nr, BT_TRACK_DONE))
		return 0;
	cpu->memory = kvmalloc(reader->cpu_memory, GFP_KERNEL);
	if (!cpu->memory)
		return -ENOMEM;
	bt_reading_window(&reader->reading, nr, &cpu->window);
	cpu->history = bt_heading_open(reader->format, &cpu->window, cpu->memory,
				       reader->cpu_memory, reader->loss);
	reader->merged[reader->nr_cpus++] = cpu->history;
	return 0;
}

/* The CPU that triggered comes last, where `tail` finds it. */
static int open_recording(struct reader *reader)
{
	struct bt_recording *recording = reader->recordings[reader->recording];
	unsigned int last = recording->stamp.number ? recording->stamp.cpu : nr_cpu_ids - 1, nr;
	int err = bt_recording_seal(recording);

	close_recording(reader);
	reader->reading.recording = recording;
	reader->cpus = kvcalloc(nr_cpu_ids, sizeof(*reader->cpus), GFP_KERNEL);
	reader->merged = kvcalloc(nr_cpu_ids, sizeof(*reader->merged), GFP_KERNEL);
	if (!reader->cpus || !reader->merged)
		return -ENOMEM;
	reader->cpu_memory = bt_heading_memory(num_present_cpus());
	memset(reader->loss, 0, sizeof(reader->loss));
	bt_recording_add_losses(recording, reader->loss);

	for_each_possible_cpu(nr)
		if (nr != last && !err)
			err = open_cpu(reader, nr);
	reader->item = WINDOW_HEADER;
	return err ?: open_cpu(reader, last);
}

static int restart(struct reader *reader)
{
	int nr;

	close_all(reader);
	reader->item = UNREAD;
	reader->pos = 0;
	reader->recording = 0;
	if (mutex_lock_interruptible(&bt_session_mutex))
		return -ERESTARTSYS;
	nr = bt_fs_get_windows(reader->recordings);
	mutex_unlock(&bt_session_mutex);
	if (nr < 0)
		return nr;
	reader->nr_recordings = nr;
	return open_recording(reader);
}

static int go_to_next_recording(struct reader *reader)
{
	reader->item = END;
	return ++reader->recording < reader->nr_recordings ? open_recording(reader) : 0;
}

static int go_to_cpu(struct reader *reader, unsigned int cpu)
{
	reader->cpu = cpu;
	if (cpu < reader->nr_cpus)
		reader->item = CPU_HEADER;
	else if (reader->format == BT_HISTORY_MERGED && reader->nr_cpus)
		reader->item = MERGE_HEADER;
	else
		return go_to_next_recording(reader);
	return 0;
}

static void begin_lines(struct reader *reader)
{
	struct cpu_reader *cpu = &reader->cpus[reader->cpu];

	if (reader->format == BT_HISTORY_MERGED)
		bt_merge_init(&reader->merge, reader->merged, reader->nr_cpus);
	else if (reader->format == BT_HISTORY_RAW)
		cpu->events = bt_events_open(&cpu->window, cpu->memory, reader->cpu_memory);
	reader->item = LINE;
}

static bool next_line(struct reader *reader)
{
	if (reader->format == BT_HISTORY_MERGED)
		return bt_merge_next(&reader->merge);
	if (reader->format == BT_HISTORY_TREE)
		return bt_history_next(reader->cpus[reader->cpu].history);
	reader->edge = bt_events_next_edge(reader->cpus[reader->cpu].events);
	return reader->edge;
}

/* The merged view has the headers of all CPUs first, and then the lines of all. */
static int advance(struct reader *reader)
{
	bool is_merged = reader->format == BT_HISTORY_MERGED;

	if (reader->item == WINDOW_HEADER)
		return go_to_cpu(reader, 0);
	if (reader->item == CPU_HEADER && is_merged)
		return go_to_cpu(reader, reader->cpu + 1);
	if (reader->item != LINE)
		begin_lines(reader);
	if (next_line(reader))
		return 0;
	return is_merged ? go_to_next_recording(reader) : go_to_cpu(reader, reader->cpu + 1);
}

/* A window ends early for a task that is being killed, and must not pass for whole. */
static void *item_of(struct reader *reader)
{
	if (fatal_signal_pending(current))
		reader->err = -EINTR;
	if (reader->err)
		return ERR_PTR(reader->err);
	return reader->item == END ? NULL : reader;
}

static void step(struct reader *reader)
{
	reader->pos++;
	reader->err = advance(reader);
	cond_resched();
}

static void *history_start(struct seq_file *m, loff_t *pos)
{
	struct reader *reader = m->private;

	if (*pos < reader->pos || reader->item == UNREAD || (reader->err && !*pos))
		reader->err = restart(reader);
	while (reader->pos < *pos && !IS_ERR_OR_NULL(item_of(reader)))
		step(reader);
	return item_of(reader);
}

static void *history_next(struct seq_file *m, void *reader, loff_t *pos)
{
	++*pos;
	step(reader);
	return item_of(reader);
}

static void history_stop(struct seq_file *m, void *reader)
{
}

static void show_window_header(struct seq_file *m, const struct reader *reader)
{
	bt_verdict_show(m, reader->loss);
	bt_recording_show(m, reader->reading.recording);
	if (!reader->nr_cpus)
		bt_heading_show_empty(m);
}

static void show_cpu_header(struct seq_file *m, const struct reader *reader)
{
	const struct cpu_reader *cpu = &reader->cpus[reader->cpu];

	bt_heading_show_cpu(m, reader->format, cpu->history, cpu->window.cpu);
}

static int history_show(struct seq_file *m, void *item)
{
	const struct reader *reader = item;

	if (reader->item == WINDOW_HEADER)
		show_window_header(m, reader);
	else if (reader->item == CPU_HEADER)
		show_cpu_header(m, reader);
	else if (reader->item == MERGE_HEADER)
		bt_merge_show_columns(m);
	else if (reader->format == BT_HISTORY_MERGED)
		bt_merge_show(m, &reader->merge);
	else if (reader->format == BT_HISTORY_TREE)
		bt_history_show(m, reader->cpus[reader->cpu].history);
	else
		bt_edge_show(m, reader->edge);
	return 0;
}

static const struct seq_operations history_seq_ops = {
	.start = history_start,
	.next = history_next,
	.stop = history_stop,
	.show = history_show,
};

static int history_open(struct inode *inode, struct file *file)
{
	const char *const *name = inode->i_private;
	struct reader *reader;
	int err = bt_fs_may_open();

	if (err)
		return err;
	reader = __seq_open_private(file, &history_seq_ops, sizeof(*reader));
	if (!reader)
		return -ENOMEM;
	reader->format = name - bt_history_names;
	return 0;
}

static int history_release(struct inode *inode, struct file *file)
{
	struct seq_file *m = file->private_data;

	close_all(m->private);
	return seq_release_private(inode, file);
}

static const struct file_operations history_fops = {
	.owner = THIS_MODULE,
	.open = history_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = history_release,
};

void bt_fs_add_history(struct dentry *dir)
{
	unsigned int i;

	for (i = 0; i < BT_NR_HISTORY_FORMATS; i++)
		debugfs_create_file(bt_history_names[i], 0400, dir, (void *)&bt_history_names[i],
				    &history_fops);
}
