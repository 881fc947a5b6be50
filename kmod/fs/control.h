/* SPDX-License-Identifier: GPL-2.0 */
/* The small files: each is one entry in a table. */
#ifndef BRTALLY_FS_CONTROL_H
#define BRTALLY_FS_CONTROL_H

#include <linux/debugfs.h>
#include <linux/seq_file.h>

/* How much of a refused value goes into the error log. */
#define BT_MAX_QUOTE	40

/* How much of @text a refusal quotes, as the width for "%*pE". */
static inline int bt_quotable(const char *text)
{
	return strnlen(text, BT_MAX_QUOTE);
}

/*
 * The operations run under bt_session_mutex. One that refuses a value changes
 * nothing, and explains itself with bt_error().
 */
struct bt_control {
	const char *name;
	int (*show)(struct seq_file *m, const struct bt_control *control);
	/* Gets its text trimmed, and never empty. */
	int (*store)(const char *text, const struct bt_control *control);
	/* For a list instead. It takes words with bt_parse_word(), and may get none. */
	int (*store_list)(char *text, bool append, const struct bt_control *control);
	const void *data;
	bool any_write;		/* the text does not matter */
};

void bt_controls_add(struct dentry *dir, const struct bt_control *controls, size_t nr);

/* One that was added, by the name of its file; or NULL. */
const struct bt_control *bt_control_find(const char *name);

/* Stores @text as if it were written with ">". Takes bt_session_mutex. */
int bt_control_store(const struct bt_control *control, const char *text);

/* Logs that @text is not what was @wanted, and returns -EINVAL. */
int bt_control_refuse(const struct bt_control *control, const char *text, const char *wanted);

/* bt_parse_switch(), with a refusal. */
int bt_control_switch(const struct bt_control *control, const char *text, bool *on);

#endif
