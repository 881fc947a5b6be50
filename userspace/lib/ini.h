/* SPDX-License-Identifier: GPL-2.0 */
/* Files of [sections] with key=value lines. Names count in any case. */
#ifndef BRTALLY_LIB_INI_H
#define BRTALLY_LIB_INI_H

#include <linux/types.h>

struct bt_ini_entry {
	char *key;		/* without a remark in parentheses */
	char *value;
};

struct bt_ini_section {
	char *name;
	const char *path;	/* of its file */
	struct bt_ini_entry *entries;
	size_t nr;
};

struct bt_ini {
	char *path;
	struct bt_ini_section *sections;
	size_t nr;
};

/* Dies, naming the file and the line, on anything that it cannot take. */
void bt_ini_load(struct bt_ini *ini, const char *folder, const char *name);
void bt_ini_free(struct bt_ini *ini);

/* These return NULL if there is none. @section may be NULL too. */
const struct bt_ini_section *bt_ini_section(const struct bt_ini *ini, const char *name);
const char *bt_ini_get(const struct bt_ini_section *section, const char *key);

/* These die if there is none. */
const struct bt_ini_section *bt_ini_need_section(const struct bt_ini *ini, const char *name);
const char *bt_ini_need(const struct bt_ini_section *section, const char *key);

/* A number in decimal, or in hex after 0x. Dies if it is none, or above @limit. */
u64 bt_ini_number(const struct bt_ini_section *section, const char *key, u64 limit);

/* The next item of a value that commas part, to free(); or NULL after the last. */
char *bt_ini_next_item(const char **list);

#endif
