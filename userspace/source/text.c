// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/file.h"
#include "lib/program.h"
#include "text.h"

/* Larger files count as missing. */
#define MAX_SIZE	(256 * SZ_1M)

/* Takes out "//", "./" and "name/..", so that a header has one path however it was included. */
static char *normalize(char *path)
{
	char *root = path + (*path == '/'), *kept = root, *to = root;

	for (const char *from = root; *from; from += strspn(from, "/")) {
		size_t length = strcspn(from, "/");
		bool is_up = length == 2 && str_has_prefix(from, "..");

		if (is_up && to > kept) {
			to = memrchr(kept, '/', to - kept) ?: kept;
		} else if (length > 1 || (length && *from != '.')) {
			if (to > root)
				*to++ = '/';
			to = memmove(to, from, length) + length;
			if (is_up)
				kept = to;
		}
		from += length;
	}
	*to = '\0';
	return bt_tame(path, "");
}

/* What follows @folder in @path, or NULL. */
static const char *below(const char *path, const char *folder)
{
	size_t length = str_has_prefix(path, folder);

	return length && path[length] == '/' ? path + length + 1 : NULL;
}

static int by_path(const void *left, const void *right)
{
	const struct bt_text *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static void free_text(void *item)
{
	struct bt_text *text = item;

	free(text->lines);
	free(text->content);
	free(text->found);
	free(text->path);
	free(text);
}

struct bt_text *bt_texts_add(struct bt_texts *texts, const char *folder, const char *name)
{
	struct bt_text *text = bt_need(calloc(1, sizeof(*text))), **known;
	char *base = normalize(bt_need(strdup(folder ?: "")));

	/* libdw has put a relative @folder before some names. */
	text->path = normalize(bt_need(strdup(name)));
	if (*base && *name != '/' && !below(text->path, base)) {
		free(text->path);
		text->path = normalize(bt_format("%s/%s", base, name));
	}
	text->name = below(text->path, base) ?: text->path;
	free(base);

	known = bt_need(tsearch(text, &texts->tree, by_path));
	if (*known == text)
		text->number = texts->nr++;
	else
		free_text(text);
	return *known;
}

void bt_texts_free(struct bt_texts *texts)
{
	tdestroy(texts->tree, free_text);
}

static char *try_path(const char *folder, const char *name)
{
	char *path = bt_format("%s%s%s", folder, *folder ? "/" : "", name);
	char *whole = bt_file_exists(path) ? realpath(path, NULL) : NULL;

	free(path);
	return whole;
}

/* A bare file name is too likely to be another file's, unless the compiler was given just that. */
static char *find_below(const struct bt_text *text, const char *root)
{
	char *found = NULL;

	for (const char *tail = text->path, *slash; !found; tail = slash + 1) {
		slash = strchr(tail, '/');
		if (slash || tail == text->name)
			found = try_path(root, tail);
		if (!slash)
			break;
	}
	return found;
}

static char *find_moved(const struct bt_text *text, const char *root)
{
	const char *new = strchr(root, '='), *rest;
	struct stat status;
	char *old;

	if (!new || !stat(root, &status))
		return find_below(text, root);
	old = normalize(bt_need(strndup(root, new - root)));
	rest = below(text->path, old);
	free(old);
	return rest ? try_path(new + 1, rest) : NULL;
}

const char *bt_text_find(const struct bt_texts *texts, struct bt_text *text)
{
	if (text->was_sought)
		return text->found;
	text->was_sought = true;
	for (size_t i = 0; i < texts->nr_roots && !text->found; i++)
		text->found = find_moved(text, texts->roots[i]);
	text->found = text->found ?: try_path("", text->path);
	return text->found;
}

static void read_lines(struct bt_text *text)
{
	struct stat status;
	char *line, *end;
	size_t size;

	if (stat(text->found, &status) || status.st_size > MAX_SIZE)
		return;
	text->content = bt_file_read(text->found, MAX_SIZE, &size);
	for (line = text->content; line < text->content + size; line = end + 1) {
		end = memchr(line, '\n', text->content + size - line) ?: text->content + size;
		*end = '\0';
		for (char *c = end; c > line && isspace((u8)c[-1]);)
			*--c = '\0';
		for (char *c = line; *c; c++)
			if (*c != '\t')
				memset(c, '?', bt_control_length(c));
		*bt_append(&text->lines, &text->nr_lines) = line;
	}
}

const char *bt_text_line(const struct bt_texts *texts, struct bt_text *text, u32 number)
{
	if (!text->content && bt_text_find(texts, text))
		read_lines(text);
	return number && number <= text->nr_lines ? text->lines[number - 1] : NULL;
}
