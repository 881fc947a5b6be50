/* SPDX-License-Identifier: GPL-2.0 */
/* The module's settings, changed so that they can be put back. Tracing must be paused. */
#ifndef BRTALLY_CAPTURE_SETTINGS_H
#define BRTALLY_CAPTURE_SETTINGS_H

#include <getopt.h>
#include <linux/types.h>
#include <stdio.h>

struct bt_setting {
	const char *file;
	const char *flag;	/* of `record` */
	enum { BT_VALUE, BT_LIST, BT_SWITCH } type;
};

#define BT_NR_SETTINGS	27

/* In an order in which they can be applied. */
extern const struct bt_setting bt_settings[BT_NR_SETTINGS];

/* Fills in BT_NR_SETTINGS @options, for which getopt_long() returns @first and up. */
void bt_settings_list_flags(struct option *options, int first);

/* Puts the @argument of such a flag, which may be NULL, into the array @values. */
void bt_settings_take_flag(char **values, size_t index, const char *argument);

/* The one of @values for @file, or NULL. */
const char *bt_settings_value(char *const *values, const char *file);

/* Dies if the module refuses @value. */
void bt_setting_change(const char *file, const char *value);
/* The same, but it returns NULL or, to free(), why the module refused. */
char *bt_setting_try_change(const char *file, const char *value);

/* Lets a change stand. Returns the value before it, to free(), or NULL if there was none. */
char *bt_setting_keep(const char *file);

/* Undoes all changes. It never dies, and warns of what it could not put back. */
void bt_settings_restore(void);

/* Prints a `key value` line for each. */
void bt_settings_print(FILE *file);

#endif
