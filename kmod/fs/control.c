// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "control.h"
#include "error_log.h"
#include "fs.h"
#include "parse.h"
#include "trace/session.h"

#define MAX_WRITE	PAGE_SIZE
#define MAX_LIST_WRITE	SZ_1M

/* Programs cut long output at multiples of this, in the middle of a word too. */
#define STDIO_BLOCK	SZ_1K

/* An open file. The lock of its seq_file guards it. */
struct opening {
	const struct bt_control *control;
	bool replace;		/* the list was opened with ">", and no word is written yet */
	bool written;		/* if only a comment */
	bool failed;		/* the latest write did, so closing completes nothing */
	char *rest;		/* what the latest write left unfinished, or NULL */
};

int bt_control_refuse(const struct bt_control *control, const char *text, const char *wanted)
{
	return bt_error(-EINVAL, "%s: \"%*pE\" is not %s", control->name, bt_quotable(text), text,
			wanted);
}

int bt_control_switch(const struct bt_control *control, const char *text, bool *on)
{
	return bt_parse_switch(text, on) ? bt_control_refuse(control, text, "1, 0, on or off") : 0;
}

static int store_locked(const struct bt_control *control, char *text, bool append)
{
	if (control->store_list)
		return control->store_list(text, append, control);
	text = bt_parse_trim(text);
	/* Some programs write a line at a time, blank ones too. */
	return *text || control->any_write ? control->store(text, control) : 0;
}

static int store(const struct bt_control *control, char *text, bool append)
{
	int err;

	if (mutex_lock_interruptible(&bt_session_mutex))
		return -ERESTARTSYS;
	err = store_locked(control, text, append);
	mutex_unlock(&bt_session_mutex);
	return err;
}

int bt_control_store(const struct bt_control *control, const char *text)
{
	char *copy = kstrdup(text, GFP_KERNEL);
	int err = copy ? store(control, copy, false) : -ENOMEM;

	kfree(copy);
	return err;
}

static int control_show(struct seq_file *m, void *unused)
{
	const struct opening *opening = m->private;
	const struct bt_control *control = opening->control;
	int err;

	if (!control->show)
		return 0;
	if (mutex_lock_interruptible(&bt_session_mutex))
		return -ERESTARTSYS;
	err = control->show(m, control);
	mutex_unlock(&bt_session_mutex);
	return err;
}

static int control_open(struct inode *inode, struct file *file)
{
	struct opening *opening = kzalloc(sizeof(*opening), GFP_KERNEL);
	int err = opening ? bt_fs_may_open() : -ENOMEM;

	err = err ?: single_open(file, control_show, opening);
	if (err) {
		kfree(opening);
		return err;
	}
	opening->control = inode->i_private;
	opening->replace = (file->f_mode & FMODE_WRITE) && (file->f_flags & O_TRUNC);
	return 0;
}

/* Returns the text of a write after that of @rest, for kvfree(). */
static char *get_text(const struct opening *opening, const char __user *buf, size_t size)
{
	const struct bt_control *control = opening->control;
	size_t max = control->store_list ? MAX_LIST_WRITE : MAX_WRITE;
	size_t kept = opening->rest ? strlen(opening->rest) : 0;
	char *text;
	int err;

	if (kept + size > max)
		return ERR_PTR(bt_error(-E2BIG, "%s: a write may have %zu bytes at most",
					control->name, max));
	text = kvzalloc(kept + size + 1, GFP_KERNEL);
	if (!text)
		return ERR_PTR(-ENOMEM);
	memcpy(text, opening->rest ?: "", kept);
	if (copy_from_user(text + kept, buf, size))
		err = -EFAULT;
	/* A C program may well write its string's terminator. */
	else if (strlen(text) + 1 < kept + size)
		err = bt_error(-EINVAL, "%s: the text holds a NUL byte", control->name);
	else
		return text;
	kvfree(text);
	return ERR_PTR(err);
}

static int write_text(struct opening *opening, char *text, bool may_go_on)
{
	char *rest = NULL;
	bool has_word;
	int err;

	if (may_go_on) {
		char *unfinished = bt_parse_unfinished(text);

		rest = kstrdup(unfinished, GFP_KERNEL);
		if (!rest)
			return -ENOMEM;
		*unfinished = '\0';
	}
	has_word = *bt_parse_skip(text);
	err = store(opening->control, text, !opening->replace);
	if (err != -ERESTARTSYS) {
		opening->replace &= !has_word;
		opening->written = true;
		kfree(opening->rest);
		opening->rest = NULL;
	}
	if (!err)
		swap(opening->rest, rest);
	kfree(rest);
	return err;
}

static ssize_t control_write(struct file *file, const char __user *buf, size_t size, loff_t *pos)
{
	struct seq_file *m = file->private_data;
	struct opening *opening = m->private;
	const struct bt_control *control = opening->control;
	char *text;
	int err;

	if (!control->store && !control->store_list)
		return bt_error(-EINVAL, "%s: this file is read-only", control->name);
	if (control->any_write)
		return bt_control_store(control, "") ?: size;

	if (mutex_lock_interruptible(&m->lock))
		return -ERESTARTSYS;
	text = get_text(opening, buf, size);
	if (IS_ERR(text)) {
		err = PTR_ERR(text);
		opening->replace = false;
	} else {
		err = write_text(opening, text, control->store_list && !(size % STDIO_BLOCK));
		kvfree(text);
	}
	opening->failed = err;
	mutex_unlock(&m->lock);
	return err ?: size;
}

static int control_release(struct inode *inode, struct file *file)
{
	struct seq_file *m = file->private_data;
	struct opening *opening = m->private;
	char nothing[] = "";

	/* Only the error log can tell of a refusal now. */
	if (opening->control->store_list && !opening->failed &&
	    ((opening->replace && !opening->written) || opening->rest)) {
		mutex_lock(&bt_session_mutex);
		store_locked(opening->control, opening->rest ?: nothing, !opening->replace);
		mutex_unlock(&bt_session_mutex);
	}
	kfree(opening->rest);
	kfree(opening);
	return single_release(inode, file);
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.read = seq_read,
	.write = control_write,
	.llseek = seq_lseek,
	.release = control_release,
};

/* Filled while the module loads. */
static const struct bt_control *added[64];
static unsigned int nr_added;

const struct bt_control *bt_control_find(const char *name)
{
	unsigned int i;

	for (i = 0; i < nr_added; i++)
		if (!strcmp(added[i]->name, name))
			return added[i];
	return NULL;
}

void bt_controls_add(struct dentry *dir, const struct bt_control *control, size_t nr)
{
	for (; nr--; control++) {
		umode_t mode = (control->show ? 0400 : 0) |
			       (control->store || control->store_list ? 0200 : 0);

		debugfs_create_file(control->name, mode, dir, (void *)control, &control_fops);
		if (!WARN_ON(nr_added == ARRAY_SIZE(added)))
			added[nr_added++] = control;
	}
}
