/* SPDX-License-Identifier: GPL-2.0 */
/* Source files: their names, where they are now, and their lines. */
#ifndef BRTALLY_SOURCE_TEXT_H
#define BRTALLY_SOURCE_TEXT_H

#include <linux/types.h>

/* There is one for each path, so pointers can be compared. No string has a control character. */
struct bt_text {
	char *path;		/* when it was compiled */
	const char *name;	/* for people: less the compiler's working directory */
	size_t number;		/* from 0, in the order of first mention */

	/* The rest is filled in on demand. */
	bool was_sought;
	char *found;
	char *content;
	char **lines;
	size_t nr_lines;
};

/* With only @roots set, it is empty. */
struct bt_texts {
	const char *const *roots;	/* each is DIR or OLD=NEW, as --source takes them */
	size_t nr_roots;
	void *tree;
	size_t nr;
};

/* @name is relative to @folder, unless it is absolute or that is NULL. */
struct bt_text *bt_texts_add(struct bt_texts *texts, const char *folder, const char *name);
void bt_texts_free(struct bt_texts *texts);

/* The whole path that the file has on this machine, or NULL. */
const char *bt_text_find(const struct bt_texts *texts, struct bt_text *text);

/* That, or else the path that it was compiled at. */
static inline const char *bt_text_path(const struct bt_texts *texts, struct bt_text *text)
{
	return bt_text_find(texts, text) ?: text->path;
}

/* Line @number, from 1, with no control character but tabs; or NULL. */
const char *bt_text_line(const struct bt_texts *texts, struct bt_text *text, u32 number);

#endif
