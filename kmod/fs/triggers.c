// SPDX-License-Identifier: GPL-2.0
/* The file that says what sets the flight recorder off. */
#include "control.h"
#include "fs.h"
#include "trigger/trigger.h"

static int stop_on_show(struct seq_file *m, const struct bt_control *control)
{
	bt_triggers_show(m);
	return 0;
}

static int stop_on_store(char *text, bool append, const struct bt_control *control)
{
	return bt_triggers_set(text, append);
}

static const struct bt_control stop_on = { "stop_on", stop_on_show, .store_list = stop_on_store };

void bt_fs_add_triggers(struct dentry *dir)
{
	bt_controls_add(dir, &stop_on, 1);
}
