// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "flight.h"
#include "lib/file.h"
#include "lib/program.h"
#include "load.h"
#include "stream.h"
#include "view/edges.h"
#include "view/named.h"

#define MAX_TEXT	(1024 * SZ_1M)

static bool has_file(char *path)
{
	bool exists = !access(path, F_OK);

	free(path);
	return exists;
}

bool bt_is_capture(const char *path)
{
	char *manifest = bt_format("%s/" BT_MANIFEST, path), start[sizeof(BT_MANIFEST_MAGIC)] = "";
	FILE *file = bt_file_exists(manifest) ? fopen(manifest, "re") : NULL;
	bool has_magic = file && fgets(start, sizeof(start), file) &&
			 !strcmp(start, BT_MANIFEST_MAGIC);

	if (file)
		fclose(file);
	free(manifest);
	return has_magic || has_file(bt_part_path(path, BT_PART_SNAPSHOT));
}

static void read_manifest(struct bt_capture *capture)
{
	char *path = bt_format("%s/" BT_MANIFEST, capture->path), *text;
	const char *problem;
	size_t size;

	if (access(capture->path, R_OK))
		bt_die("%s: %m", capture->path);
	if (!bt_is_capture(capture->path))
		bt_die("%s: not a capture; 'brtally record' and 'brtally save' make them",
		       capture->path);
	text = bt_file_read(path, BT_MAX_MANIFEST, &size);
	problem = bt_manifest_parse(capture->parts, text);
	if (problem)
		bt_die("%s: %s", path, problem);
	free(text);
	free(path);
}

void bt_capture_open(struct bt_capture *capture, const char *path)
{
	const struct brtally_record *record;
	const char *problem = NULL;
	struct bt_stream *stream;
	struct bt_loader loader;

	*capture = (struct bt_capture){
		.path = bt_need(strdup(path)),
		.parts = bt_need(malloc(sizeof(*capture->parts))),
	};
	read_manifest(capture);
	for (unsigned int i = 0; i < capture->parts->nr; i++)
		bt_part_check(path, &capture->parts->of[i]);

	stream = bt_capture_stream(capture, BT_PART_SNAPSHOT);
	bt_load_begin(&loader, capture);
	while (!problem && (record = bt_stream_next(stream)))
		problem = bt_load_record(&loader, record);
	problem = problem ?: bt_load_end(&loader);
	if (problem)
		bt_stream_refuse(stream, problem);
	bt_stream_close(stream);
}

static void free_object(struct bt_object *object)
{
	for (size_t i = 0; i < object->nr_sections; i++)
		free(object->sections[i].name);
	free(object->sections);
	if (object->elf.bytes)
		bt_file_unmap(object->elf.bytes, object->elf.size);
	free(object->build_id);
	free(object->name);
}

void bt_capture_close(struct bt_capture *capture)
{
	for (size_t i = 0; i < capture->nr_objects; i++)
		free_object(&capture->objects[i]);
	free(capture->objects);
	for (size_t i = 0; i < capture->nr_codes; i++)
		free(capture->codes[i]);
	free(capture->codes);
	if (capture->flight)
		bt_flight_free(capture->flight);
	free(capture->flight);
	free(capture->profile.records);
	free(capture->profile.ends);
	free(capture->profile.symbols);
	free(capture->profile.strings);
	free(capture->comments);
	free(capture->parts);
	free(capture->path);
}

const struct bt_object *bt_capture_object(const struct bt_capture *capture,
					  enum bt_object_kind kind, const char *name)
{
	for (size_t i = 0; i < capture->nr_objects; i++)
		if (capture->objects[i].kind == kind &&
		    (!name || !strcmp(capture->objects[i].name, name)))
			return &capture->objects[i];
	return NULL;
}

const u8 *bt_capture_code(const struct bt_capture *capture, u32 symbol)
{
	return symbol < capture->nr_codes ? capture->codes[symbol] : NULL;
}

struct bt_stream *bt_capture_stream(const struct bt_capture *capture, const char *name)
{
	const struct bt_part *part = bt_part_find(capture->parts, name);

	return part ? bt_stream_open(capture->path, part) : NULL;
}

char *bt_capture_text(const struct bt_capture *capture, const char *name)
{
	const struct bt_part *part = bt_part_find(capture->parts, name);
	struct bt_stream *stream;
	char *text;

	if (!part)
		return NULL;
	if (part->size > MAX_TEXT)
		bt_die("%s: corrupted: its %s is larger than a module makes it", capture->path,
		       name);
	stream = bt_stream_open(capture->path, part);
	text = bt_need(malloc(part->size + 1));
	text[bt_stream_read(stream, text, part->size + 1)] = '\0';
	for (size_t i = 0; i < part->size; i++)
		if ((u8)text[i] < ' ' && text[i] != '\n')
			bt_stream_refuse(stream, "corrupted: it is not text");
	bt_stream_close(stream);
	return text;
}

char *bt_capture_value(const struct bt_capture *capture, const char *part, const char *key)
{
	char *text = bt_capture_text(capture, part);
	char *value = text ? bt_text_value(text, key) : NULL;

	free(text);
	return value;
}

char *bt_text_value(const char *text, const char *key)
{
	size_t length = strlen(key);

	for (const char *line = text; *line; line += strspn(line, "\n")) {
		const char *end = strchrnul(line, '\n');

		if (!strncmp(line, key, length) && line[length] == ' ')
			return bt_need(strndup(line + length + 1, end - line - length - 1));
		line = end;
	}
	return NULL;
}

size_t bt_capture_edges(const struct bt_capture *capture, struct bt_record **edges)
{
	const struct bt_profile *profile = &capture->profile;

	*edges = bt_need(calloc(profile->nr_records + 1, sizeof(**edges)));
	for (u32 i = 0; i < profile->nr_records; i++)
		(*edges)[i] = profile->records[i];
	return bt_edges_fold(*edges, profile->nr_records);
}

static void show_edges(struct seq_file *m, struct seq_file *comments,
		       const struct bt_capture *capture)
{
	struct bt_record *edges;
	size_t nr = bt_capture_edges(capture, &edges);

	seq_printf(comments, "%s# FROM TO COUNT\n", capture->comments);
	for (size_t i = 0; i < nr; i++)
		bt_edges_show(m, &edges[i]);
	free(edges);
}

static void show_named(struct seq_file *m, struct seq_file *comments,
		       const struct bt_capture *capture, enum bt_view_kind kind)
{
	struct bt_view view;

	if (bt_view_build(&view, kind, &capture->profile))
		bt_die("out of memory");
	seq_puts(comments, capture->comments);
	bt_view_show_columns(comments, &view);
	for (size_t row = 0; row < view.nr_rows; row++)
		bt_view_show_row(m, &view, row);
	bt_view_free(&view);
}

bool bt_capture_show_apart(struct seq_file *m, struct seq_file *comments,
			   const struct bt_capture *capture, const char *view)
{
	static const char *const names[] = {
		[BT_VIEW_BRANCHES] = "branches",
		[BT_VIEW_FUNCTIONS] = "functions",
		[BT_VIEW_CALLS] = "calls",
	};

	if (!strcmp(view, "edges")) {
		show_edges(m, comments, capture);
		return true;
	}
	for (size_t kind = 0; kind < ARRAY_SIZE(names); kind++) {
		if (!strcmp(view, names[kind])) {
			show_named(m, comments, capture, kind);
			return true;
		}
	}
	return false;
}

bool bt_capture_show(struct seq_file *m, const struct bt_capture *capture, const char *view)
{
	return bt_capture_show_apart(m, m, capture, view);
}
