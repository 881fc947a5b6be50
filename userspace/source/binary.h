/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A vmlinux, module, program or library, through libdwfl. Addresses are as linked; the
 * sections of a module are laid out one after another.
 */
#ifndef BRTALLY_SOURCE_BINARY_H
#define BRTALLY_SOURCE_BINARY_H

#include <elfutils/libdwfl.h>
#include <linux/types.h>

struct bt_label {
	const char *name;
	u64 address;
	u64 size;		/* if it has none: up to the next label, or its section's end */
	u64 room;		/* up to the next label, as in kallsyms; 0 for a section's last */
	u32 section;
	u8 merit;		/* among aliases */
};

struct bt_binary {
	char *path;
	char *build_id;			/* in hex; "" if it has none */
	Dwfl *dwfl;
	Dwfl_Module *module;

	/* Once it is loaded. */
	Elf *elf;
	Dwarf *dwarf;			/* NULL without debug information */
	bool is_module, is_32_bit;
	bool has_code;			/* a file of only debug information has none */
	struct bt_label *labels;	/* of code, by address; the best of aliases is the last */
	size_t nr_labels;
	const struct bt_label **by_name;
};

/* Reads no more than the build ID. Returns NULL if @path is no ELF file. */
struct bt_binary *bt_binary_open(const char *path);

/* @id is in hex, and may be only the start of a long one. An empty one matches nothing. */
bool bt_binary_has_id(const struct bt_binary *binary, const char *id);

/* The calls below need this one, which may be repeated. */
void bt_binary_load(struct bt_binary *binary);

/* Takes NULL too. */
void bt_binary_close(struct bt_binary *binary);

/* The label that holds @address, or NULL. */
const struct bt_label *bt_binary_label_at(const struct bt_binary *binary, u64 address);

/* Returns the *@nr labels that have @name. */
const struct bt_label **bt_binary_labels_named(struct bt_binary *binary, const char *name,
					       size_t *nr);

/* The name of @label's section, and how far into that it is. */
const char *bt_binary_section_of(const struct bt_binary *binary, const struct bt_label *label,
				 u64 *offset);

/* The code from @address to the end of its section, or NULL. */
const u8 *bt_binary_code(const struct bt_binary *binary, u64 address, size_t *size);

/* Where the code at @offset in the file is linked; false if there is none. */
bool bt_binary_address_of(const struct bt_binary *binary, u64 offset, u64 *address);

/* The address of the first segment of code. */
u64 bt_binary_text_segment(const struct bt_binary *binary);

/* The name in a module's .modinfo, or NULL. */
const char *bt_binary_module_name(const struct bt_binary *binary);

#endif
