// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "lib/parse.h"
#include "lib/program.h"
#include "manifest.h"

static bool take_word(const char **line, const char *word)
{
	size_t length = str_has_prefix(*line, word);

	*line += length;
	return length;
}

static bool take_number(const char **line, int base, u64 *value)
{
	return take_word(line, " ") && bt_parse_number(line, base, value);
}

/* A name becomes part of a path, so it has no slash and no dot. */
static bool parse_part(struct bt_parts *parts, const char *line)
{
	size_t length = strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789_");
	struct bt_part part = {};
	u64 checksum;

	if (!length || length >= sizeof(part.name) || parts->nr == BT_MAX_PARTS)
		return false;
	memcpy(part.name, line, length);
	line += length;
	if (!take_number(&line, 10, &part.file_size) || !take_number(&line, 10, &part.size) ||
	    !take_number(&line, 16, &checksum) || checksum > UINT32_MAX || *line ||
	    bt_part_find(parts, part.name))
		return false;
	part.checksum = checksum;
	parts->of[parts->nr++] = part;
	return true;
}

const char *bt_manifest_parse(struct bt_parts *parts, char *text)
{
	const char *line = strtok_r(text, "\r\n", &text);
	u64 number;

	parts->nr = 0;
	if (!line || !take_word(&line, BT_MANIFEST_MAGIC) || !bt_parse_number(&line, 10, &number) ||
	    !number)
		return "corrupted: it does not start with '" BT_MANIFEST_MAGIC "VERSION'";
	if (number > BT_CAPTURE_VERSION)
		return "written by a newer brtally; this one reads captures of version 1";

	while ((line = strtok_r(NULL, "\r\n", &text))) {
		if (take_word(&line, "end")) {
			if (!take_number(&line, 10, &number) || number != parts->nr)
				return "corrupted: the number of parts is wrong";
			return bt_part_find(parts, BT_PART_SNAPSHOT) ? NULL :
				"corrupted: it lists no snapshot";
		}
		if (!take_word(&line, "part ") || !parse_part(parts, line))
			return "truncated or corrupted: a line names no part";
	}
	return "truncated: the line 'end' is missing";
}

void bt_manifest_print(FILE *file, const struct bt_parts *parts)
{
	fprintf(file, BT_MANIFEST_MAGIC "%d\n", BT_CAPTURE_VERSION);
	for (const struct bt_part *part = parts->of; part < parts->of + parts->nr; part++)
		fprintf(file, "part %s %llu %llu %08x\n", part->name, part->file_size, part->size,
			part->checksum);
	fprintf(file, "end %u\n", parts->nr);
}

const struct bt_part *bt_part_find(const struct bt_parts *parts, const char *name)
{
	for (unsigned int i = 0; i < parts->nr; i++)
		if (!strcmp(parts->of[i].name, name))
			return &parts->of[i];
	return NULL;
}

char *bt_part_path(const char *folder, const char *name)
{
	return bt_format("%s/%s" BT_PART_SUFFIX, folder, name);
}
