// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/seq_file.h>

#include "counted.h"
#include "error_log.h"
#include "fs.h"
#include "trace/activity.h"
#include "trace/interval.h"
#include "trace/session.h"
#include "view/edges.h"
#include "view/named.h"

static const struct view_file {
	const char *name;
	bool named;
	enum bt_view_kind kind;
	bool over_time;
} view_files[] = {
	{ "edges" },
	{ "branches", true, BT_VIEW_BRANCHES },
	{ "functions", true, BT_VIEW_FUNCTIONS },
	{ "calls", true, BT_VIEW_CALLS },
	{ "working_set", true, .over_time = true },
};

/* What an open file shows: the counts as they were when it was read from its start. */
struct reader {
	const struct view_file *file;
	struct bt_counted counted;
	struct bt_view view;
	struct bt_working_set working_set;
	struct {
		u64 ms, overdue;
	} columns;
	size_t nr_rows;
};

static void drop_snapshot(struct reader *reader)
{
	bt_view_free(&reader->view);
	bt_working_set_free(&reader->working_set);
	bt_counted_drop(&reader->counted);
	reader->nr_rows = 0;
}

static int read_working_set(struct reader *reader)
{
	if (bt_flight_mode())
		return bt_error(-EOPNOTSUPP, "working_set: flight mode has no intervals");
	reader->columns.ms = bt_interval_ms() * bt_activity_span();
	reader->columns.overdue = bt_intervals_overdue() + bt_activity_skipped();
	return bt_counted_take(&reader->counted, true) ?:
	       bt_activity_view(&reader->working_set, &reader->counted.profile,
				bt_intervals_running());
}

static int take_snapshot(struct reader *reader)
{
	struct bt_profile *profile = &reader->counted.profile;
	int err;

	drop_snapshot(reader);
	if (mutex_lock_interruptible(&bt_session_mutex))
		return -ERESTARTSYS;
	if (reader->file->over_time)
		err = read_working_set(reader);
	else
		err = bt_counted_take(&reader->counted, reader->file->named);
	reader->nr_rows = reader->working_set.nr_rows;
	mutex_unlock(&bt_session_mutex);
	if (err || reader->file->over_time)
		return err;

	if (!reader->file->named) {
		reader->nr_rows = bt_edges_fold(profile->records, profile->nr_records);
		return 0;
	}
	err = bt_view_build(&reader->view, reader->file->kind, profile);
	reader->nr_rows = reader->view.nr_rows;
	return err;
}

static void show_intervals(struct seq_file *m, const struct reader *reader)
{
	seq_printf(m, "# intervals: %u", reader->working_set.nr_intervals);
	if (reader->columns.ms)
		seq_printf(m, " of %llu ms", reader->columns.ms);
	if (reader->columns.overdue)
		seq_printf(m, ", but %llu took longer", reader->columns.overdue);
	seq_puts(m, "\n# BITS NAME\n");
}

static void show_header(struct seq_file *m, const struct reader *reader)
{
	bt_counted_show(m, &reader->counted);
	if (reader->file->over_time)
		show_intervals(m, reader);
	else if (reader->file->named)
		bt_view_show_columns(m, &reader->view);
	else
		seq_puts(m, "# FROM TO COUNT\n");
}

/* Position 0 is the header, and position n is row n - 1. */
static void *item_at(const struct reader *reader, loff_t *pos)
{
	return *pos <= reader->nr_rows ? pos : NULL;
}

static void *view_start(struct seq_file *m, loff_t *pos)
{
	int err = *pos ? 0 : take_snapshot(m->private);

	return err ? ERR_PTR(err) : item_at(m->private, pos);
}

static void *view_next(struct seq_file *m, void *item, loff_t *pos)
{
	++*pos;
	return item_at(m->private, pos);
}

static void view_stop(struct seq_file *m, void *item)
{
}

static int view_show(struct seq_file *m, void *item)
{
	const struct reader *reader = m->private;
	loff_t pos = *(loff_t *)item;

	if (!pos)
		show_header(m, reader);
	else if (reader->file->over_time)
		bt_working_set_show_row(m, &reader->working_set, pos - 1);
	else if (reader->file->named)
		bt_view_show_row(m, &reader->view, pos - 1);
	else
		bt_edges_show(m, &reader->counted.profile.records[pos - 1]);
	return 0;
}

static const struct seq_operations view_seq_ops = {
	.start = view_start,
	.next = view_next,
	.stop = view_stop,
	.show = view_show,
};

static int view_open(struct inode *inode, struct file *file)
{
	struct reader *reader;
	int err = bt_fs_may_open();

	if (err)
		return err;
	reader = __seq_open_private(file, &view_seq_ops, sizeof(*reader));
	if (!reader)
		return -ENOMEM;
	reader->file = inode->i_private;
	return 0;
}

static int view_release(struct inode *inode, struct file *file)
{
	struct seq_file *m = file->private_data;

	drop_snapshot(m->private);
	return seq_release_private(inode, file);
}

static const struct file_operations view_fops = {
	.owner = THIS_MODULE,
	.open = view_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = view_release,
};

void bt_fs_add_views(struct dentry *dir)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(view_files); i++)
		debugfs_create_file(view_files[i].name, 0400, dir, (void *)&view_files[i],
				    &view_fops);
}
