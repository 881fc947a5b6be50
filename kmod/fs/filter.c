// SPDX-License-Identifier: GPL-2.0
/* The files that take a list of code. */
#include "control.h"
#include "fs.h"
#include "scope/filter.h"

static int list_show(struct seq_file *m, const struct bt_control *control)
{
	bt_filter_show(m, (unsigned long)control->data, '\n', SIZE_MAX);
	seq_putc(m, '\n');
	return 0;
}

static int list_store(char *text, bool append, const struct bt_control *control)
{
	return bt_filter_store((unsigned long)control->data, text, append);
}

static const struct bt_control filter = {
	"filter", list_show, .store_list = list_store, .data = (void *)BT_LIST_FILTER,
};

static const struct bt_control trace_stop = {
	"trace_stop", list_show, .store_list = list_store, .data = (void *)BT_LIST_TRACE_STOP,
};

void bt_fs_add_filter(struct dentry *dir, struct dentry *options)
{
	bt_controls_add(dir, &filter, 1);
	bt_controls_add(options, &trace_stop, 1);
}
