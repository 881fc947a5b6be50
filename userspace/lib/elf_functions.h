/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a program or library by their offset in its file, which ASLR leaves alone. */
#ifndef BRTALLY_LIB_ELF_FUNCTIONS_H
#define BRTALLY_LIB_ELF_FUNCTIONS_H

#include "file.h"
#include "view/profile.h"

struct bt_elf_functions {
	/*
	 * It has no records. Symbols 1 to @nr are the functions, in order and without
	 * overlaps; their module is the file's name. The next one is the file itself.
	 */
	struct bt_profile profile;
	u32 nr;
};

/* A file that is no ELF file has no functions. @file is not needed afterwards. */
void bt_elf_functions_load(struct bt_elf_functions *functions, const struct bt_file *file);
void bt_elf_functions_free(struct bt_elf_functions *functions);

/* The last function that starts at or before @offset, or BT_NO_SYMBOL. */
u32 bt_elf_function_before(const struct bt_elf_functions *functions, u64 offset);

/* The function that holds @offset, or BT_NO_SYMBOL. */
u32 bt_elf_function_at(const struct bt_elf_functions *functions, u64 offset);

#endif
