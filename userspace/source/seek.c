// SPDX-License-Identifier: GPL-2.0
/* The usual places of debug information. */
#include <fts.h>
#include <libgen.h>
#include <stdlib.h>

#include "lib/file.h"
#include "lib/program.h"
#include "origin.h"

#define DEBUG_DIR	"/usr/lib/debug"

static bool is_complete(const struct bt_origin *origin)
{
	return origin->places && origin->code;
}

/* Frees @path. */
static void try_path(struct bt_lines *lines, struct bt_origin *origin, char *path)
{
	struct bt_binary *binary = is_complete(origin) ? NULL : bt_binary_open(path);
	char *flaw = binary ? bt_origin_offer(lines, origin, binary) : NULL;

	if (flaw && !origin->other_build)
		origin->other_build = bt_format("%s is not what ran: %s", path, flaw);
	free(flaw);
	free(path);
}

/* Those that were given come first. NULL after the last. */
static const char *debug_dir(const struct bt_lines *lines, size_t i)
{
	const struct bt_paths *given = &lines->options->debug_dirs;

	if (i < given->nr)
		return given->of[i];
	return i == given->nr ? DEBUG_DIR : NULL;
}

/* Packages, then the caches of perf and of debuginfod-find. */
static void try_build_id(struct bt_lines *lines, struct bt_origin *origin)
{
	const char *id = origin->object.build_id, *home = getenv("HOME"), *dir;

	if (strlen(id) <= 2)
		return;
	for (size_t i = 0; (dir = debug_dir(lines, i)); i++)
		try_path(lines, origin, bt_format("%s/.build-id/%.2s/%s.debug", dir, id, id + 2));
	if (!home)
		return;
	try_path(lines, origin, bt_format("%s/.debug/.build-id/%.2s/%s/elf", home, id, id + 2));
	try_path(lines, origin, bt_format("%s/.debug/.build-id/%.2s/%s/debug", home, id, id + 2));
	try_path(lines, origin, bt_format("%s/.cache/debuginfod_client/%s/debuginfo", home, id));
}

/* A name alone says little, so these need a build ID. */
static void try_nearby(struct bt_lines *lines, struct bt_origin *origin, const char *name,
		       const char *suffix)
{
	char *capture = bt_need(strdup(lines->capture->path));

	if (*origin->object.build_id) {
		try_path(lines, origin, bt_format("%s%s", name, suffix));
		try_path(lines, origin, bt_format("%s/%s%s", dirname(capture), name, suffix));
	}
	free(capture);
}

static void seek_kernel(struct bt_lines *lines, struct bt_origin *origin)
{
	const char *release = origin->object.name, *dir;

	for (size_t i = 0; (dir = debug_dir(lines, i)); i++) {
		try_path(lines, origin, bt_format("%s/boot/vmlinux-%s", dir, release));
		try_path(lines, origin, bt_format("%s/lib/modules/%s/vmlinux", dir, release));
	}
	try_path(lines, origin, bt_format("/boot/vmlinux-%s", release));
	try_path(lines, origin, bt_format("/lib/modules/%s/build/vmlinux", release));
	try_nearby(lines, origin, "vmlinux", "");
}

char *bt_module_name_of(const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	char *name = bt_need(strndup(file, strcspn(file, ".")));

	for (char *c = name; *c; c++)
		*c = *c == '-' ? '_' : *c;
	return name;
}

/* Frees @folder. */
static void list_modules_in(struct bt_paths *files, char *folder)
{
	FTS *walk = fts_open((char *[]){ folder, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	FTSENT *entry;

	while (walk && (entry = fts_read(walk))) {
		const char *suffix = strchrnul(entry->fts_name, '.');

		if (!strcmp(suffix, ".ko") || str_has_prefix(suffix, ".ko."))
			*bt_append(&files->of, &files->nr) = bt_need(strdup(entry->fts_path));
	}
	if (walk)
		fts_close(walk);
	free(folder);
}

/* Frees @folder. */
static void list_build_tree(struct bt_paths *files, char *folder)
{
	char *order = bt_format("%s/modules.order", folder);

	if (bt_file_exists(order))
		list_modules_in(files, folder);
	else
		free(folder);
	free(order);
}

static void list_modules(struct bt_lines *lines)
{
	const struct bt_object *kernel = bt_capture_object(lines->capture, BT_OBJECT_KERNEL, NULL);
	struct bt_paths *files = &lines->module_files;
	const char *dir;

	lines->has_listed = true;
	if (lines->options->vmlinux) {
		char *vmlinux = bt_need(strdup(lines->options->vmlinux));

		list_build_tree(files, bt_need(strdup(dirname(vmlinux))));
		free(vmlinux);
	}
	if (!kernel || !*kernel->name || strchr(kernel->name, '/'))
		return;
	for (size_t i = 0; (dir = debug_dir(lines, i)); i++)
		list_modules_in(files, bt_format("%s/lib/modules/%s", dir, kernel->name));
	list_build_tree(files, bt_format("/lib/modules/%s/build", kernel->name));
	list_modules_in(files, bt_format("/lib/modules/%s", kernel->name));
}

static void seek_module(struct bt_lines *lines, struct bt_origin *origin)
{
	try_nearby(lines, origin, origin->object.name, ".ko");
	if (!is_complete(origin) && !lines->has_listed)
		list_modules(lines);
	for (size_t i = 0; i < lines->module_files.nr && !is_complete(origin); i++) {
		char *name = bt_module_name_of(lines->module_files.of[i]);

		if (!strcmp(name, origin->object.name))
			try_path(lines, origin, bt_need(strdup(lines->module_files.of[i])));
		free(name);
	}
}

static void seek_file(struct bt_lines *lines, struct bt_origin *origin)
{
	const char *path = origin->object.name, *dir;

	try_path(lines, origin, bt_need(strdup(path)));
	try_nearby(lines, origin, strrchr(path, '/') + 1, "");
	if (!*origin->object.build_id)
		return;
	try_path(lines, origin, bt_format("%s.debug", path));
	for (size_t i = 0; (dir = debug_dir(lines, i)); i++)
		try_path(lines, origin, bt_format("%s%s.debug", dir, path));
}

void bt_origin_seek(struct bt_lines *lines, struct bt_origin *origin)
{
	static void (*const seek[])(struct bt_lines *lines, struct bt_origin *origin) = {
		[BT_OBJECT_KERNEL] = seek_kernel,
		[BT_OBJECT_MODULE] = seek_module,
		[BT_OBJECT_FILE] = seek_file,
	};

	origin->was_sought = true;
	try_build_id(lines, origin);
	seek[origin->object.kind](lines, origin);
}
