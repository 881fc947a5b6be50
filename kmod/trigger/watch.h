/* SPDX-License-Identifier: GPL-2.0 */
/* The triggers that watch for something that is no bug report: func: and errno:. */
#ifndef BRTALLY_TRIGGER_WATCH_H
#define BRTALLY_TRIGGER_WATCH_H

#include <linux/list.h>

#include "rule.h"

struct bt_watch {
	char word[BT_RULE_SIZE];
	struct bt_rule rule;		/* parsed from @word */
	bool live;			/* until then, one that is attached does not fire */
	struct list_head peers;		/* those of its type that are attached */
	struct list_head probes;	/* func: has one for each function of its name */
	struct rcu_head rcu;
};

/*
 * These need bt_session_mutex, and sleep. A watch that fails to attach explains it
 * in the error log. Once it is detached, only RCU readers may still use it.
 */

int bt_func_attach(struct bt_watch *watch);
void bt_func_detach(struct bt_watch *watch);

/* False while the only module that had the function is unloaded. */
bool bt_func_is_present(const struct bt_watch *watch);

int bt_errno_attach(struct bt_watch *watch);
void bt_errno_detach(struct bt_watch *watch);

#endif
