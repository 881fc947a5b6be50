// SPDX-License-Identifier: GPL-2.0
/* Whether a file is the one that ran, and where it has a function. */
#include <stdlib.h>

#include "lib/elf_file.h"
#include "lib/program.h"
#include "origin.h"

static u64 address_of_section(const struct bt_object *object, const char *name)
{
	for (size_t i = 0; i < object->nr_sections; i++)
		if (!strcmp(object->sections[i].name, name))
			return object->sections[i].address;
	return 0;
}

/* The last symbol of a section reaches as far as the loader left room. */
static bool fits(const struct bt_label *label, const struct bt_symbol *symbol)
{
	return label->room ? label->room == symbol->size : label->size <= symbol->size;
}

/* By name, since a module may have been loaded at other addresses before, or be gone. */
static const struct bt_label *label_of(const struct bt_object *object, struct bt_binary *binary,
				       const char *name, const struct bt_symbol *symbol)
{
	size_t nr, nr_fitting = 0;
	const struct bt_label **labels = bt_binary_labels_named(binary, name, &nr), *found = NULL;

	for (size_t i = 0; i < nr; i++) {
		const char *section;
		u64 offset;

		if (!fits(labels[i], symbol))
			continue;
		found = labels[i];
		nr_fitting++;
		section = bt_binary_section_of(binary, found, &offset);
		if (nr > 1 && address_of_section(object, section) + offset == symbol->start)
			return found;
	}
	return nr_fitting == 1 ? found : NULL;
}

bool bt_origin_locate(struct bt_origin *origin, const struct bt_function *function, u64 offset,
		      u64 *address)
{
	const struct bt_label *label;

	if (!origin->binary || origin->is_ambiguous)
		return false;
	if (origin->object.kind == BT_OBJECT_FILE) {
		offset += function->symbol->is_file ? 0 : function->symbol->start;
		return origin->code && bt_binary_address_of(origin->code, offset, address);
	}
	if (origin->has_slide)
		label = bt_binary_label_at(origin->binary, function->symbol->start - origin->slide);
	else
		label = label_of(&origin->object, origin->binary, function->name, function->symbol);
	if (label)
		*address = offset + (origin->has_slide ? function->symbol->start - origin->slide :
						       label->address);
	return label;
}

/* Without a build ID, the sizes of the functions that ran are all there is to go by. */
static char *check_symbols(const struct bt_lines *lines, const struct bt_origin *origin,
			   struct bt_binary *binary)
{
	for (size_t i = 0; i < origin->nr_symbols; i++) {
		const struct bt_symbol *symbol = origin->symbols[i];
		const char *name = lines->capture->profile.strings + symbol->name;
		size_t nr;
		const struct bt_label **labels = bt_binary_labels_named(binary, name, &nr);

		while (nr && !fits(labels[nr - 1], symbol))
			nr--;
		if (!nr)
			return bt_format("it has no function %s of %u bytes", name, symbol->size);
	}
	return NULL;
}

/* Of user code, the capture keeps the headers and all symbols. */
static char *check_layout(const struct bt_object *object, const struct bt_binary *binary)
{
	struct bt_file file = {};

	file.bytes = (const u8 *)elf_rawfile(binary->elf, &file.size);
	if (!object->elf.bytes || bt_elf_same_layout(&object->elf, &file))
		return NULL;
	return bt_format("it has other sections of code or other symbols");
}

static void find_slide(struct bt_origin *origin)
{
	u64 text = address_of_section(&origin->object, "_text");

	for (size_t i = 0; text && !origin->has_slide && i < origin->binary->nr_labels; i++) {
		origin->has_slide = !strcmp(origin->binary->labels[i].name, "_text");
		origin->slide = text - origin->binary->labels[i].address;
	}
}

/* A stripped file tells where its offsets are linked, which one of debug information does not. */
static void adopt(struct bt_lines *lines, struct bt_origin *origin, struct bt_binary *binary)
{
	struct bt_binary *old = origin->binary;
	bool is_file = origin->object.kind == BT_OBJECT_FILE;

	if (!old || (!old->dwarf && binary->dwarf)) {
		origin->binary = binary;
		if (binary->dwarf)
			origin->places = bt_places_open(binary->dwarf, &lines->texts);
		if (origin->object.kind == BT_OBJECT_KERNEL)
			find_slide(origin);
	}
	if (!is_file)
		origin->code = origin->binary;
	else if (!origin->code && binary->has_code)
		origin->code = binary;

	if (old != origin->binary && old != origin->code)
		bt_binary_close(old);
	if (binary != origin->binary && binary != origin->code)
		bt_binary_close(binary);
}

char *bt_origin_offer(struct bt_lines *lines, struct bt_origin *origin, struct bt_binary *binary)
{
	const char *id = origin->object.build_id;
	char *flaw = NULL;

	if (*id && !bt_binary_has_id(binary, id)) {
		flaw = bt_format("its build ID is %s, not %s",
				 *binary->build_id ? binary->build_id : "missing", id);
	} else {
		bt_binary_load(binary);
		if (!*id && origin->object.kind == BT_OBJECT_FILE)
			flaw = check_layout(&origin->object, binary);
		else if (!*id)
			flaw = check_symbols(lines, origin, binary);
	}
	if (flaw)
		bt_binary_close(binary);
	else
		adopt(lines, origin, binary);
	return flaw;
}

static void tell_missing(const struct bt_lines *lines, const struct bt_origin *origin)
{
	const struct bt_object *kernel = bt_capture_object(lines->capture, BT_OBJECT_KERNEL, NULL);
	const char *name = origin->object.name, *release = kernel ? kernel->name : "RELEASE";

	if (origin->other_build)
		bt_warn("%s", origin->other_build);
	switch (origin->object.kind) {
	case BT_OBJECT_KERNEL:
		bt_warn("no debug information for the kernel: install linux-image-%s-dbg %s",
			release, "(Ubuntu: -dbgsym; Fedora: kernel-debuginfo), or give --vmlinux");
		break;
	case BT_OBJECT_MODULE:
		bt_warn("no debug information for module %s: give --module %s.ko, %s", name, name,
			"unstripped, or install the kernel's");
		break;
	case BT_OBJECT_FILE:
		bt_warn("no debug information for %s: %s", name, origin->code ?
			"install its -dbgsym package, or build it with -g" :
			"give --symbols the file that ran");
		break;
	}
}

void bt_origin_tell(const struct bt_lines *lines, struct bt_origin *origin)
{
	if (origin->was_told)
		return;
	origin->was_told = true;
	if (origin->is_ambiguous)
		bt_warn("%s was more than one file while it was traced", origin->object.name);
	else if (!origin->places || !origin->code)
		tell_missing(lines, origin);
	else if (!*origin->object.build_id)
		bt_warn("the capture has no build ID for %s, so %s may be of another build",
			origin->object.name, origin->binary->path);
}
