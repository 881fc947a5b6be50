/* SPDX-License-Identifier: GPL-2.0 */
/* A list of words that name code, and the addresses that it stands for. NULL is the empty list. */
#ifndef BRTALLY_SCOPE_FILTER_LIST_H
#define BRTALLY_SCOPE_FILTER_LIST_H

#include <linux/module.h>
#include <linux/seq_file.h>

#include "filter_set.h"

struct bt_list;

/* What a list is for. */
struct bt_list_use {
	const char *file;	/* to blame in the error log */
	/*
	 * It names places to reach, not code to count. So its modules must be loaded, and
	 * it leaves out .cold pieces, which only their function leads to.
	 */
	bool of_places;
};

/*
 * Makes a list of the words of @old and then those of @text, which it cuts up. Each
 * new name must match some code. Returns the list, or explains an ERR_PTR().
 */
struct bt_list *bt_list_new(const struct bt_list_use *use, const struct bt_list *old, char *text);
void bt_list_free(struct bt_list *list);

bool bt_list_equal(const struct bt_list *a, const struct bt_list *b);

/* Whether a name in it can include a module's code, now or later. */
bool bt_list_reaches_modules(const struct bt_list *list);

/*
 * These fill an empty @set, and return 0 or -ENOMEM. The first looks for names in
 * the kernel and, in a list of places, in the modules. The second looks in @mod
 * alone, and returns -ENOENT if it finds none there.
 */
int bt_list_resolve(const struct bt_list *list, struct bt_set *set);
int bt_list_resolve_module(const struct bt_list *list, const struct module *mod,
			   struct bt_set *set);

/* Prints up to @max of the words, as they were written; or "none". */
void bt_list_show(struct seq_file *m, const struct bt_list *list, char separator, size_t max);

#endif
