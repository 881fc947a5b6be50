/* SPDX-License-Identifier: GPL-2.0 */
/* ELF files, through libelf. */
#ifndef BRTALLY_LIB_ELF_FILE_H
#define BRTALLY_LIB_ELF_FILE_H

#include "file.h"
#include "image.h"

#define BT_BUILD_ID_SIZE	20	/* the most that the kernel and perf keep */
#define BT_MAX_BUILD_ID_SIZE	64

struct bt_elf_facts {
	bool is_arm;
	u8 build_id[BT_MAX_BUILD_ID_SIZE];	/* then zeros, if it is shorter or missing */
	size_t build_id_size;
};

bool bt_is_elf(const struct bt_file *file);

/* Returns false if @file is no ELF file for Arm or x86. */
bool bt_elf_facts(const struct bt_file *file, struct bt_elf_facts *facts);

/* Adds the memory in a core file, or dies. */
void bt_elf_load_core(struct bt_image *image, const struct bt_file *file);

struct bt_elf_symbol {
	const char *name;
	u64 address;		/* as linked */
	u64 offset;		/* in the file */
	u64 size;		/* if it has none: to the end of its section */
	bool has_size;
	bool is_global;
	bool is_dynamic;	/* it is from the table that stripping leaves */
};

/* Calls @take for each symbol of code. A damaged table gives those that can be read. */
void bt_elf_each_symbol(const struct bt_file *file,
			void (*take)(void *ctx, const struct bt_elf_symbol *symbol), void *ctx);

/* Whether their sections of code agree, and their symbols of code unless one is stripped. */
bool bt_elf_same_layout(const struct bt_file *a, const struct bt_file *b);

/* Calls @take for each range that the facts and symbols are read from. It may lie past the end. */
void bt_elf_each_table(const struct bt_file *file, void (*take)(void *ctx, u64 offset, u64 size),
		       void *ctx);

#endif
