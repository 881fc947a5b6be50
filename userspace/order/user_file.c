// SPDX-License-Identifier: GPL-2.0
/* Which files ran, and finding them again. */
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/elf_file.h"
#include "lib/program.h"
#include "user.h"

static int by_path(const void *left, const void *right, void *strings)
{
	const struct bt_symbol *a = left, *b = right;

	return strcmp(strings + a->name, strings + b->name);
}

struct bt_user_file *bt_user_files(const struct bt_capture *capture, size_t *nr)
{
	const struct bt_profile *profile = &capture->profile;
	struct bt_user_file *files = NULL, *file = NULL;
	struct bt_symbol *mapped = NULL;
	size_t nr_mapped = 0;

	for (u32 i = 0; i < profile->nr_symbols; i++)
		if (profile->symbols[i].is_file)
			*bt_append(&mapped, &nr_mapped) = profile->symbols[i];
	if (nr_mapped)
		qsort_r(mapped, nr_mapped, sizeof(*mapped), by_path, profile->strings);
	*nr = 0;
	for (size_t i = 0; i < nr_mapped; i++) {
		if (i && !by_path(&mapped[i - 1], &mapped[i], profile->strings)) {
			file->is_ambiguous |= mapped[i - 1].size != mapped[i].size;
			continue;
		}
		file = bt_append(&files, nr);
		file->path = profile->strings + mapped[i].name;
	}
	free(mapped);
	return files;
}

/* @id is in hex. A capture may have only the start of a long one. */
static bool has_build_id(const struct bt_elf_facts *facts, const char *id)
{
	for (size_t i = 0; i < BT_BUILD_ID_SIZE; i++) {
		char hex[3];

		sprintf(hex, "%02x", facts->build_id[i]);
		if (strncmp(hex, *id ? id : "00", 2))
			return false;
		id += *id ? 2 : 0;
	}
	return true;
}

static void take_alias(void *ctx, const struct bt_elf_symbol *symbol)
{
	struct bt_user_file *file = ctx;
	const struct bt_profile *profile = &file->functions.profile;
	u32 function = bt_elf_function_at(&file->functions, symbol->offset);

	if (function != BT_NO_SYMBOL && profile->symbols[function].start == symbol->offset &&
	    strcmp(profile->strings + profile->symbols[function].name, symbol->name))
		*bt_append(&file->usage.aliases, &file->usage.nr_aliases) =
			(struct bt_alias){ bt_need(strdup(symbol->name)), function };
}

static const char *load_mapped(struct bt_user_file *file, const struct bt_file *elf, const char *id)
{
	struct bt_elf_facts facts;

	if (!bt_elf_facts(elf, &facts))
		return "is no program or library";
	if (*id && !has_build_id(&facts, id))
		return "has another build ID than the file that ran";
	bt_elf_functions_load(&file->functions, elf);
	if (!file->functions.nr) {
		bt_elf_functions_free(&file->functions);
		return "has no symbols of functions";
	}
	file->size = elf->size;
	file->is_verified = *id;
	file->usage.symbols = file->functions.profile.symbols;
	file->usage.strings = file->functions.profile.strings;
	file->usage.nr_symbols = file->functions.nr + 1;
	bt_elf_each_symbol(elf, take_alias, file);
	return NULL;
}

static char *load_from(struct bt_user_file *file, const char *path, const char *id)
{
	/* Functions are shown with the name of the file that ran. */
	struct bt_file elf = { .path = (char *)file->path };
	const char *flaw = "is missing or unreadable";

	if (bt_file_exists(path)) {
		elf.bytes = bt_file_map(path, &elf.size);
		flaw = load_mapped(file, &elf, id);
		bt_file_unmap(elf.bytes, elf.size);
	}
	return flaw ? bt_format("%s %s", path, flaw) : NULL;
}

static char *load_kept(struct bt_user_file *file, const struct bt_object *object)
{
	const char *flaw = load_mapped(file, &object->elf, object->build_id);

	return flaw ? bt_format("%s %s", file->path, flaw) : NULL;
}

char *bt_user_file_load(struct bt_user_file *file, const struct bt_capture *capture,
			const char *copy)
{
	const struct bt_object *object = bt_capture_object(capture, BT_OBJECT_FILE, file->path);
	const char *id = object ? object->build_id : "";
	char *flaw, *folder, *beside;

	if (file->is_ambiguous)
		return bt_format("%s was more than one file while it was traced", file->path);
	if (copy)
		return load_from(file, copy, id);
	if (*file->path != '/')
		return bt_format("%s is no file", file->path);
	flaw = object && object->elf.bytes ? load_kept(file, object) :
					     load_from(file, file->path, id);
	if (!flaw)
		return NULL;

	folder = bt_need(strdup(capture->path));
	beside = bt_format("%s%s", dirname(folder), strrchr(file->path, '/'));
	if (bt_file_exists(beside)) {
		free(flaw);
		flaw = load_from(file, beside, id);
	}
	free(beside);
	free(folder);
	return flaw;
}

void bt_user_file_unload(struct bt_user_file *file)
{
	if (!file->functions.nr)
		return;
	bt_usage_free(&file->usage);
	bt_elf_functions_free(&file->functions);
}
