// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <string.h>

#include "ini.h"
#include "parse.h"
#include "program.h"

#define MAX_SIZE	SZ_1M

/* A copy of @size bytes, without blanks or quotes around them. */
static char *trimmed(const char *text, size_t size)
{
	while (size && (isspace((unsigned char)*text) || *text == '"')) {
		text++;
		size--;
	}
	while (size && (isspace((unsigned char)text[size - 1]) || text[size - 1] == '"'))
		size--;
	return bt_need(strndup(text, size));
}

static const char *parse_line(void *ctx, const char *line)
{
	size_t end = strcspn(line, ";"), equals = strcspn(line, "=;");
	struct bt_ini_section *section;
	struct bt_ini_entry *entry;
	struct bt_ini *ini = ctx;

	if (!end)
		return NULL;
	if (*line == '[') {
		if (!memchr(line, ']', end))
			return "a section's name lacks its ]";
		section = bt_append(&ini->sections, &ini->nr);
		section->name = trimmed(line + 1, strcspn(line + 1, "]"));
		section->path = ini->path;
		return NULL;
	}
	if (equals == end)
		return "expected [section] or key=value";
	if (!ini->nr)
		return "a key comes before any [section]";
	section = &ini->sections[ini->nr - 1];
	entry = bt_append(&section->entries, &section->nr);
	entry->key = trimmed(line, strcspn(line, "=("));
	entry->value = trimmed(line + equals + 1, end - equals - 1);
	return NULL;
}

void bt_ini_load(struct bt_ini *ini, const char *folder, const char *name)
{
	*ini = (struct bt_ini){ .path = bt_format("%s/%s", folder, name) };
	bt_parse_file(ini, ini->path, MAX_SIZE, parse_line);
}

void bt_ini_free(struct bt_ini *ini)
{
	for (size_t i = 0; i < ini->nr; i++) {
		struct bt_ini_section *section = &ini->sections[i];

		for (size_t j = 0; j < section->nr; j++) {
			free(section->entries[j].key);
			free(section->entries[j].value);
		}
		free(section->entries);
		free(section->name);
	}
	free(ini->sections);
	free(ini->path);
}

const struct bt_ini_section *bt_ini_section(const struct bt_ini *ini, const char *name)
{
	for (size_t i = 0; i < ini->nr; i++)
		if (!strcasecmp(ini->sections[i].name, name))
			return &ini->sections[i];
	return NULL;
}

const char *bt_ini_get(const struct bt_ini_section *section, const char *key)
{
	for (size_t i = 0; section && i < section->nr; i++)
		if (!strcasecmp(section->entries[i].key, key))
			return section->entries[i].value;
	return NULL;
}

const struct bt_ini_section *bt_ini_need_section(const struct bt_ini *ini, const char *name)
{
	const struct bt_ini_section *section = bt_ini_section(ini, name);

	if (!section)
		bt_die("%s: has no section [%s]", ini->path, name);
	return section;
}

const char *bt_ini_need(const struct bt_ini_section *section, const char *key)
{
	const char *value = bt_ini_get(section, key);

	if (!value)
		bt_die("%s: [%s] has no %s", section->path, section->name, key);
	return value;
}

u64 bt_ini_number(const struct bt_ini_section *section, const char *key, u64 limit)
{
	const char *text = bt_ini_need(section, key), *rest = text;
	u64 value;

	if (!bt_parse_number(&rest, 10, &value) || *rest || value > limit)
		bt_die("%s: [%s] %s: '%s' is no number up to %#llx", section->path, section->name,
		       key, text, limit);
	return value;
}

char *bt_ini_next_item(const char **list)
{
	const char *start = *list + strspn(*list, ", \t");

	*list = strchrnul(start, ',');
	return *start ? trimmed(start, *list - start) : NULL;
}
