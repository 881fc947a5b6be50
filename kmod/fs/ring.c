// SPDX-License-Identifier: GPL-2.0
/* The file `ring`, and the settings that shape what comes through it. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "control.h"
#include "error_log.h"
#include "fs.h"
#include "parse.h"
#include "ring/feed.h"
#include "trace/interval.h"

#define MIN_INTERVAL_MS	10
#define MAX_INTERVAL_MS	(3600 * MSEC_PER_SEC)

static int ring_open(struct inode *inode, struct file *file)
{
	int err = bt_fs_may_open();

	if (err)
		return err;
	file->private_data = bt_feed_open();
	return PTR_ERR_OR_ZERO(file->private_data) ?: nonseekable_open(inode, file);
}

static ssize_t ring_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	return bt_error(-EINVAL, "ring: it is for mmap() and poll(), and cannot be read");
}

static int ring_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct bt_feed *feed = file->private_data;

	return bt_buffer_map(&feed->buffer, vma);
}

static __poll_t ring_poll(struct file *file, struct poll_table_struct *table)
{
	struct bt_feed *feed = file->private_data;

	poll_wait(file, &feed->buffer.waiters, table);
	bt_feed_resume(feed);
	return bt_buffer_unread(&feed->buffer) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int ring_release(struct inode *inode, struct file *file)
{
	bt_feed_close(file->private_data);
	return 0;
}

/* A mapping holds its file, and that holds the module, whose unloading alone removes the file. */
static const struct file_operations ring_fops = {
	.owner = THIS_MODULE,
	.open = ring_open,
	.read = ring_read,
	.mmap = ring_mmap,
	.poll = ring_poll,
	.release = ring_release,
};

static int size_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%zu\n", bt_feed_size / SZ_1K);
	return 0;
}

static int size_store(const char *text, const struct bt_control *control)
{
	size_t size;
	u64 kb;

	if (bt_parse_number(text, &kb) || !kb || kb > BT_BUFFER_MAX_SIZE / SZ_1K)
		return bt_control_refuse(control, text, "a number of KiB, above 0 and up to 1 GiB");
	size = roundup_pow_of_two(max_t(size_t, kb * SZ_1K, BT_BUFFER_MIN_SIZE));
	if (size / PAGE_SIZE > totalram_pages() / 4)
		return bt_error(-ENOMEM, "ring_size_kb: %zu KiB is over a quarter of the memory",
				size / SZ_1K);
	bt_feed_size = size;
	return 0;
}

static int interval_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%u\n", bt_interval_ms());
	return 0;
}

static int interval_store(const char *text, const struct bt_control *control)
{
	u64 ms;

	if (bt_parse_number(text, &ms) || (ms && ms < MIN_INTERVAL_MS) || ms > MAX_INTERVAL_MS)
		return bt_control_refuse(control, text, "0, or a number from 10 to 3600000");
	bt_interval_set_ms(ms);
	return 0;
}

static const struct bt_control controls[] = {
	{ "ring_size_kb", size_show, size_store },
	{ "interval_ms", interval_show, interval_store },
};

void bt_fs_add_ring(struct dentry *dir)
{
	/* The safe kind of file does not pass mmap() on. */
	debugfs_create_file_unsafe("ring", 0600, dir, NULL, &ring_fops);
	bt_controls_add(dir, controls, ARRAY_SIZE(controls));
}
