// SPDX-License-Identifier: GPL-2.0
/* The file `snapshot`: all that the views are made from, as uapi/brtally_snapshot.h has it. */
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "counted.h"
#include "flight/describe.h"
#include "flight/spares.h"
#include "fs.h"
#include "scope/context.h"
#include "snapshot/write.h"
#include "text/code.h"
#include "trace/session.h"

/* No function is as large, but the last label of a section can reach far. */
#define MAX_FUNCTION	SZ_1M

/*
 * Item 0 is the counts, and the last is the end. Between them each of @nr_functions has an
 * item. Then each recording has one for its image, and each of its CPUs @steps for its trace.
 */
struct reader {
	struct bt_counted counted;
	struct bt_recording *recordings[BT_MAX_KEPT];
	unsigned int nr_functions, nr_recordings, steps;
};

static void drop(struct reader *reader)
{
	bt_counted_drop(&reader->counted);
	bt_recordings_put(reader->recordings, reader->nr_recordings);
	reader->nr_recordings = 0;
	reader->nr_functions = 0;
}

/* Windows that were kept outlast flight mode. */
static void get_recordings(struct reader *reader)
{
	const struct bt_counted *counted = &reader->counted;
	unsigned int i;

	if (!counted->nr_recordings) {
		bt_spares_collect();
		reader->nr_recordings = bt_kept_get(reader->recordings);
	}
	for (i = 0; i < counted->nr_recordings; i++) {
		kref_get(&counted->recordings[i]->refs);
		reader->recordings[reader->nr_recordings++] = counted->recordings[i];
	}
}

static int take(struct reader *reader)
{
	unsigned int i, nr;
	size_t longest = 0;
	int err;

	drop(reader);
	if (mutex_lock_interruptible(&bt_session_mutex))
		return -ERESTARTSYS;
	err = bt_counted_take(&reader->counted, true);
	get_recordings(reader);
	mutex_unlock(&bt_session_mutex);

	for (i = 0; i < reader->nr_recordings; i++) {
		err = err ?: bt_recording_seal(reader->recordings[i]);
		for_each_possible_cpu(nr)
			longest = max(longest, reader->recordings[i]->tracks[nr].window.size);
	}
	if (!reader->counted.nr_recordings && reader->counted.profile.nr_symbols)
		reader->nr_functions = reader->counted.profile.nr_symbols - 1;
	reader->steps = longest / BT_PACKETS_STEP + 1;
	return err;
}

static u64 items_per_recording(const struct reader *reader)
{
	return 1 + (u64)nr_cpu_ids * reader->steps;
}

static u64 last_item(const struct reader *reader)
{
	return 1 + reader->nr_functions + reader->nr_recordings * items_per_recording(reader);
}

/* Their size is known only once they are printed. */
static void write_comments(struct seq_file *m, const struct bt_counted *counted)
{
	struct brtally_record record = { .type = BRTALLY_SNAP_COMMENTS };
	size_t start = m->count;

	seq_write(m, &record, sizeof(record));
	bt_counted_show(m, counted);
	do
		seq_putc(m, '\0');
	while ((m->count - start) % BT_RECORD_ALIGN && !seq_has_overflowed(m));
	record.size = m->count - start;
	if (!seq_has_overflowed(m))
		memcpy(m->buf + start, &record, sizeof(record));
}

static void write_start(struct seq_file *m, const struct reader *reader)
{
	unsigned int nr_entries;
	const u64 *entries = bt_context_irq_entries(&nr_entries);

	bt_write_counts(m, &reader->counted.profile, reader->counted.stats.of);
	write_comments(m, &reader->counted);
	if (reader->nr_recordings)
		bt_write_irq_entries(m, entries, nr_entries);
}

static bool is_in_place(const struct bt_profile *profile, const struct bt_symbol *symbol)
{
	char text[KSYM_SYMBOL_LEN];
	struct bt_ksym now;

	return !symbol->is_file && bt_lookup_address(symbol->start, &now, text) &&
	       now.start == symbol->start && now.size == symbol->size &&
	       !strcmp(now.name, profile->strings + symbol->name) &&
	       !strcmp(now.module, profile->strings + symbol->module);
}

static int write_function(struct seq_file *m, const struct bt_profile *profile, u32 number)
{
	const struct bt_symbol *symbol = &profile->symbols[number];
	const struct brtally_bytes about = { symbol->start, number, symbol->size };
	u8 *code;

	if (symbol->size > MAX_FUNCTION || !is_in_place(profile, symbol))
		return 0;
	code = kvmalloc(about.size, GFP_KERNEL);
	if (!code)
		return -ENOMEM;
	if (bt_code_read_live(about.addr, code, about.size) == about.size)
		bt_write_record(m, BRTALLY_SNAP_FUNCTION, &about, sizeof(about), code, about.size);
	kvfree(code);
	return 0;
}

static void write_recording(struct seq_file *m, struct bt_recording *recording)
{
	struct brtally_recording about;

	bt_describe_recording(&about, recording);
	bt_write_record(m, BRTALLY_SNAP_RECORDING, &about, sizeof(about), NULL, 0);
	bt_write_image(m, recording);
}

static void write_track(struct seq_file *m, const struct bt_recording *recording, unsigned int nr,
			size_t offset)
{
	const struct bt_window *window = &recording->tracks[nr].window;
	struct brtally_window about;

	if (!offset && bt_describe_track(&about, recording, nr))
		bt_write_record(m, BRTALLY_SNAP_WINDOW, &about, sizeof(about), NULL, 0);
	if (bt_track_is(recording, nr, BT_TRACK_DONE) && offset < window->size)
		bt_write_packets(m, window->trace + offset,
				 min_t(size_t, window->size - offset, BT_PACKETS_STEP));
}

static int export_show(struct seq_file *m, void *item)
{
	const struct reader *reader = m->private;
	u64 pos = *(loff_t *)item, later = pos - 1 - reader->nr_functions;
	u64 recording = later / items_per_recording(reader);
	u64 within = later % items_per_recording(reader);

	if (!pos)
		write_start(m, reader);
	else if (pos <= reader->nr_functions)
		return write_function(m, &reader->counted.profile, pos);
	else if (pos == last_item(reader))
		bt_write_record(m, BRTALLY_SNAP_END, NULL, 0, NULL, 0);
	else if (!within)
		write_recording(m, reader->recordings[recording]);
	else
		write_track(m, reader->recordings[recording], (within - 1) / reader->steps,
			    (within - 1) % reader->steps * BT_PACKETS_STEP);
	return 0;
}

/* seq_file starts over when an item does not fit, and that must not take the counts again. */
static void *export_start(struct seq_file *m, loff_t *pos)
{
	struct reader *reader = m->private;
	int err = reader->steps ? 0 : take(reader);

	if (err) {
		reader->steps = 0;
		return ERR_PTR(err);
	}
	return *pos <= last_item(reader) ? pos : NULL;
}

static void *export_next(struct seq_file *m, void *item, loff_t *pos)
{
	return ++*pos <= last_item(m->private) ? pos : NULL;
}

static void export_stop(struct seq_file *m, void *item)
{
}

static const struct seq_operations export_seq_ops = {
	.start = export_start,
	.next = export_next,
	.stop = export_stop,
	.show = export_show,
};

static int export_open(struct inode *inode, struct file *file)
{
	return bt_fs_may_open() ?: seq_open_private(file, &export_seq_ops, sizeof(struct reader));
}

static int export_release(struct inode *inode, struct file *file)
{
	struct seq_file *m = file->private_data;

	drop(m->private);
	return seq_release_private(inode, file);
}

static const struct file_operations export_fops = {
	.owner = THIS_MODULE,
	.open = export_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = export_release,
};

void bt_fs_add_export(struct dentry *dir)
{
	debugfs_create_file("snapshot", 0400, dir, NULL, &export_fops);
}
