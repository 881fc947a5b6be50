// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string_helpers.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/program.h"
#include "origin.h"

/* Apart from the values of any command's own options. */
enum { VMLINUX = 0x1000, MODULE, SYMBOLS, DEBUG_DIR, SOURCE };

struct option *bt_lines_long_options(const struct option *own)
{
	static const struct option ours[] = {
		{ "vmlinux", required_argument, NULL, VMLINUX },
		{ "module", required_argument, NULL, MODULE },
		{ "symbols", required_argument, NULL, SYMBOLS },
		{ "debug-dir", required_argument, NULL, DEBUG_DIR },
		{ "source", required_argument, NULL, SOURCE },
		{}
	};
	struct option *all = NULL;
	size_t nr = 0;

	for (; own->name; own++)
		*bt_append(&all, &nr) = *own;
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		*bt_append(&all, &nr) = ours[i];
	return all;
}

bool bt_lines_option(struct bt_lines_options *options, int option, const char *argument)
{
	struct bt_paths *paths;

	switch (option) {
	case VMLINUX:
		options->vmlinux = argument;
		return true;
	case MODULE:
		paths = &options->modules;
		break;
	case SYMBOLS:
		paths = &options->symbols;
		break;
	case DEBUG_DIR:
		paths = &options->debug_dirs;
		break;
	case SOURCE:
		paths = &options->sources;
		break;
	default:
		return false;
	}
	*bt_append(&paths->of, &paths->nr) = argument;
	return true;
}

int bt_lines_getopt(int argc, char **argv, const struct option *own,
		    struct bt_lines_options *options)
{
	struct option *all = bt_lines_long_options(own);
	int option;

	do {
		option = bt_next_option(argc, argv, ":h", all);
	} while (bt_lines_option(options, option, optarg));
	free(all);
	return option;
}

void bt_lines_options_free(struct bt_lines_options *options)
{
	free(options->modules.of);
	free(options->symbols.of);
	free(options->debug_dirs.of);
	free(options->sources.of);
}

/* There is one kernel, whatever its name. */
static int by_name(const void *left, const void *right)
{
	const struct bt_origin *a = left, *b = right;

	return bt_compare(a->object.kind, b->object.kind) ?:
	       a->object.kind == BT_OBJECT_KERNEL ? 0 : strcmp(a->object.name, b->object.name);
}

static struct bt_origin *find_origin(struct bt_lines *lines, enum bt_object_kind kind,
				     const char *name)
{
	struct bt_origin key = { .object = { kind, (char *)name } };
	struct bt_origin **known = tfind(&key, &lines->tree, by_name);

	return known ? *known : NULL;
}

static struct bt_origin *add_origin(struct bt_lines *lines, const struct bt_object *object)
{
	struct bt_origin *origin = find_origin(lines, object->kind, object->name);

	if (origin)
		return origin;
	origin = bt_need(calloc(1, sizeof(*origin)));
	origin->object = *object;
	origin->object.name = bt_need(strdup(object->name));
	origin->number = lines->nr_origins;
	bt_need(tsearch(origin, &lines->tree, by_name));
	*bt_append(&lines->origins, &lines->nr_origins) = origin;
	return origin;
}

/* A module that was unloaded is not among the capture's objects. For a path, see split.h. */
static struct bt_origin *origin_by_name(struct bt_lines *lines, const char *name,
					const char *module, bool is_file)
{
	struct bt_object object = { BT_OBJECT_MODULE, (char *)module, "" };

	if (*module == '/') {
		name = module;
		is_file = true;
	}
	if (is_file ? *name != '/' :
	    !*name || !strcmp(module, "bpf") || str_has_prefix(module, "__builtin__"))
		return NULL;
	if (is_file)
		object = (struct bt_object){ BT_OBJECT_FILE, (char *)name, "" };
	else if (!*module)
		object = (struct bt_object){ BT_OBJECT_KERNEL, "the kernel", "" };
	return add_origin(lines, &object);
}

static void list_origins(struct bt_lines *lines)
{
	const struct bt_capture *capture = lines->capture;
	const struct bt_profile *profile = &capture->profile;

	for (size_t i = 0; i < capture->nr_objects; i++)
		if (capture->objects[i].kind != BT_OBJECT_FILE || *capture->objects[i].name == '/')
			add_origin(lines, &capture->objects[i]);
	for (u32 i = 0; i < profile->nr_symbols; i++) {
		const struct bt_symbol *symbol = &profile->symbols[i];
		struct bt_origin *origin = origin_by_name(lines, profile->strings + symbol->name,
							  profile->strings + symbol->module,
							  symbol->is_file);

		if (!origin)
			continue;
		*bt_append(&origin->symbols, &origin->nr_symbols) = symbol;
		origin->is_ambiguous |= symbol->is_file && symbol->size != origin->symbols[0]->size;
	}
}

static struct bt_binary *open_given(const char *path)
{
	struct bt_binary *binary;

	if (access(path, R_OK))
		bt_die("%s: %m", path);
	binary = bt_binary_open(path);
	if (!binary)
		bt_die("%s: not an ELF file", path);
	return binary;
}

static struct bt_origin *origin_by_id(struct bt_lines *lines, enum bt_object_kind kind,
				      const struct bt_binary *binary)
{
	for (size_t i = 0; i < lines->nr_origins; i++)
		if (lines->origins[i]->object.kind == kind &&
		    bt_binary_has_id(binary, lines->origins[i]->object.build_id))
			return lines->origins[i];
	return NULL;
}

static void give(struct bt_lines *lines, struct bt_origin *origin, struct bt_binary *binary,
		 const char *path)
{
	char *flaw = bt_origin_offer(lines, origin, binary);

	if (flaw)
		bt_die("%s does not match %s in %s: %s", path,
		       origin->object.kind == BT_OBJECT_KERNEL ? "the kernel" : origin->object.name,
		       lines->capture->path, flaw);
	if (!origin->places)
		bt_warn("%s has no debug information", path);
	origin->is_given = true;
}

static void give_module(struct bt_lines *lines, const char *path)
{
	struct bt_binary *binary = open_given(path);
	struct bt_origin *origin = origin_by_id(lines, BT_OBJECT_MODULE, binary);
	char *file_name = bt_module_name_of(path);
	const char *name;

	bt_binary_load(binary);
	if (!binary->is_module)
		bt_die("%s: not a module", path);
	name = bt_binary_module_name(binary) ?: file_name;
	origin = origin ?: find_origin(lines, BT_OBJECT_MODULE, name);
	if (!origin) {
		const struct bt_object object = { BT_OBJECT_MODULE, (char *)name, "" };

		bt_warn("%s has no counts of a module %s", lines->capture->path, name);
		origin = add_origin(lines, &object);
	}
	give(lines, origin, binary, path);
	free(file_name);
}

static void give_file(struct bt_lines *lines, const char *path)
{
	struct bt_binary *binary = open_given(path);
	struct bt_origin *origin = origin_by_id(lines, BT_OBJECT_FILE, binary);

	for (size_t i = 0; !origin && i < lines->nr_origins; i++)
		if (lines->origins[i]->object.kind == BT_OBJECT_FILE &&
		    !strcmp(basename(lines->origins[i]->object.name), basename(path)))
			origin = lines->origins[i];
	if (!origin)
		bt_die("%s does not match any file in %s, by build ID or by name", path,
		       lines->capture->path);
	give(lines, origin, binary, path);
}

static void check_folders(const struct bt_paths *paths, bool may_be_pairs)
{
	for (size_t i = 0; i < paths->nr; i++) {
		const char *path = paths->of[i];

		if (may_be_pairs && strchr(path, '=') && access(path, F_OK))
			path = strchr(path, '=') + 1;
		if (access(path, X_OK))
			bt_die("%s: %m", path);
	}
}

struct bt_lines *bt_lines_open(const struct bt_capture *capture,
			       const struct bt_lines_options *options)
{
	struct bt_lines *lines = bt_need(calloc(1, sizeof(*lines)));

	check_folders(&options->debug_dirs, false);
	check_folders(&options->sources, true);
	lines->capture = capture;
	lines->options = options;
	lines->texts = (struct bt_texts){ options->sources.of, options->sources.nr };
	list_origins(lines);
	if (options->vmlinux)
		give(lines, origin_by_name(lines, "_text", "", false), open_given(options->vmlinux),
		     options->vmlinux);
	for (size_t i = 0; i < options->modules.nr; i++)
		give_module(lines, options->modules.of[i]);
	for (size_t i = 0; i < options->symbols.nr; i++)
		give_file(lines, options->symbols.of[i]);
	return lines;
}

static void free_origin(void *item)
{
	struct bt_origin *origin = item;

	if (origin->places)
		bt_places_close(origin->places);
	if (origin->code != origin->binary)
		bt_binary_close(origin->code);
	bt_binary_close(origin->binary);
	free(origin->other_build);
	free(origin->symbols);
	free(origin->object.name);
	free(origin);
}

void bt_lines_close(struct bt_lines *lines)
{
	for (size_t i = 0; i < lines->module_files.nr; i++)
		free((char *)lines->module_files.of[i]);
	free(lines->module_files.of);
	tdestroy(lines->tree, free_origin);
	bt_texts_free(&lines->texts);
	free(lines->origins);
	free(lines);
}

struct bt_origin *bt_origin_of(struct bt_lines *lines, const struct bt_function *function)
{
	struct bt_origin *origin = origin_by_name(lines, function->name, function->module,
						  function->symbol->is_file);

	if (origin && !origin->was_sought)
		bt_origin_seek(lines, origin);
	return origin;
}

const struct bt_place *bt_lines_find(struct bt_lines *lines, const struct bt_function *function,
				     u64 offset)
{
	struct bt_origin *origin = bt_origin_of(lines, function);
	const struct bt_stretch *stretch;
	u64 address;

	if (!origin)
		return NULL;
	bt_origin_tell(lines, origin);
	if (!origin->places || !bt_origin_locate(origin, function, offset, &address))
		return NULL;
	stretch = bt_places_find(origin->places, address, address + 1);
	return stretch ? &stretch->place : NULL;
}

const char *bt_lines_text(struct bt_lines *lines, const struct bt_place *place)
{
	return bt_text_line(&lines->texts, place->file, place->line);
}

void bt_routine_show(struct seq_file *m, const struct bt_routine *routine)
{
	seq_escape_str(m, routine->name, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, "\\");
}

void bt_place_show(struct seq_file *m, const struct bt_place *place)
{
	for (; bt_place_caller(place); place = bt_place_caller(place)) {
		seq_printf(m, "%s:%u (", place->file->name, place->line);
		bt_routine_show(m, place->routine);
		seq_puts(m, ") inlined at ");
	}
	seq_printf(m, "%s:%u", place->file->name, place->line);
}
