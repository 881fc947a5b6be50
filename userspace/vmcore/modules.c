// SPDX-License-Identifier: GPL-2.0
/* The names of modules' code and of BPF programs, as backtraces give them. */
#include <elf.h>
#include <linux/bits.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <stdlib.h>

#include "capture/objects.h"
#include "lib/elf_file.h"
#include "lib/program.h"
#include "text.h"
#include "view/function.h"

/* Far above real use. A damaged list may have no end. */
#define MAX_MODULES		BIT(12)
#define MAX_PROGRAMS		BIT(18)
#define MAX_SYMBOLS		BIT(20)
#define MAX_RODATA		(64 * SZ_1M)
#define MAX_MODULE_NAME		64

/* A crash can strike while a list changes, so what cannot be read has no name. */
static u64 peek(struct bt_dump *dump, u64 address, size_t size)
{
	u64 number = 0;

	return bt_dump_try_read(dump, address, &number, size) == size ? number : 0;
}

static u64 pointer_at(struct bt_dump *dump, u64 address)
{
	return peek(dump, address, sizeof(u64));
}

struct label {
	u64 address;
	u32 index;
	char *name;
};

static int by_address(const void *left, const void *right)
{
	const struct label *a = left, *b = right;

	return bt_compare(a->address, b->address) ?: bt_compare(a->index, b->index);
}

static bool is_ignored(const char *name)
{
	return !*name || *name == '$' || str_has_prefix(name, ".L") || str_has_prefix(name, "L0");
}

/* Returns how many of the module's symbols lie in [@start, @end). */
static size_t read_labels(struct bt_dump *dump, u64 module, u64 start, u64 end,
			  struct label **labels)
{
	const struct brtally_crash_layout *layout = &dump->module.layout;
	u64 table = pointer_at(dump, module + layout->module_kallsyms);
	u64 symtab = pointer_at(dump, table + layout->symtab);
	u64 strtab = pointer_at(dump, table + layout->strtab);
	u32 nr_symbols = peek(dump, table + layout->num_symtab, sizeof(u32));
	size_t nr = 0;
	Elf64_Sym elf;

	for (u32 i = 1; i < nr_symbols && i < MAX_SYMBOLS; i++) {
		u64 address = symtab + i * sizeof(elf);
		char *name;

		if (bt_dump_try_read(dump, address, &elf, sizeof(elf)) < sizeof(elf))
			break;
		if (elf.st_shndx == SHN_UNDEF || elf.st_value < start || elf.st_value >= end)
			continue;
		name = bt_dump_string(dump, strtab + elf.st_name, BT_MAX_NAME - 1);
		if (is_ignored(name))
			free(name);
		else
			*bt_append(labels, &nr) = (struct label){ elf.st_value, i, name };
	}
	return nr;
}

static void name_region(struct bt_text *text, struct bt_dump *dump, u64 module,
			const char *module_name, struct brtally_crash_region region)
{
	u64 start = pointer_at(dump, module + region.base);
	u64 end = start + peek(dump, module + region.size, sizeof(u32));
	struct label *labels = NULL;
	size_t nr = start < end ? read_labels(dump, module, start, end, &labels) : 0, after;

	if (nr)
		qsort(labels, nr, sizeof(*labels), by_address);
	for (size_t i = 0; i < nr; i = after) {
		for (after = i; after < nr && labels[after].address == labels[i].address;)
			after++;
		bt_text_name(text, labels[i].address, after < nr ? labels[after].address : end,
			     labels[i].name, module_name);
	}
	while (nr)
		free(labels[--nr].name);
	free(labels);
}

/* Its note is somewhere in the read-only data. With two, there is no telling which is its own. */
static char *find_build_id(struct bt_dump *dump, u64 module)
{
	static const struct {
		Elf64_Nhdr header;
		char name[sizeof(ELF_NOTE_GNU)];
	} note = { { sizeof(ELF_NOTE_GNU), BT_BUILD_ID_SIZE, NT_GNU_BUILD_ID }, ELF_NOTE_GNU };
	struct brtally_crash_region rodata = dump->module.layout.rodata;
	size_t size = peek(dump, module + rodata.size, sizeof(u32));
	u8 *bytes = bt_need(calloc(size < MAX_RODATA ? size + 1 : 1, 1)), *id;
	char *hex;

	size = size < MAX_RODATA ?
	       bt_dump_try_read(dump, pointer_at(dump, module + rodata.base), bytes, size) : 0;
	id = memmem(bytes, size, &note, sizeof(note));
	if (id) {
		id += sizeof(note);
		size -= id - bytes;
	}
	if (id && size >= BT_BUILD_ID_SIZE && !memmem(id, size, &note, sizeof(note)))
		hex = bt_hex(id, BT_BUILD_ID_SIZE);
	else
		hex = bt_hex(NULL, 0);
	free(bytes);
	return hex;
}

static void load_module(struct bt_text *text, struct bt_dump *dump, u64 module)
{
	const struct brtally_crash_layout *layout = &dump->module.layout;
	char *name = bt_dump_string(dump, module + layout->module_name, MAX_MODULE_NAME);

	name_region(text, dump, module, name, layout->text);
	name_region(text, dump, module, name, layout->init_text);
	*bt_append(&text->modules, &text->nr_modules) =
		(struct bt_dumped_module){ name, find_build_id(dump, module) };
}

static void load_programs(struct bt_text *text, struct bt_dump *dump)
{
	const struct brtally_crash_layout *layout = &dump->module.layout;
	u64 node = pointer_at(dump, text->bpf_list);

	for (size_t i = 0; node && node != text->bpf_list && i < MAX_PROGRAMS; i++) {
		u64 ksym = node - layout->bpf_list;
		char *name = bt_dump_string(dump, ksym + layout->bpf_name, BT_MAX_NAME - 1);

		bt_text_name(text, pointer_at(dump, ksym + layout->bpf_start),
			     pointer_at(dump, ksym + layout->bpf_end), name, "");
		free(name);
		node = pointer_at(dump, node);
	}
}

void bt_text_load_modules(struct bt_text *text, struct bt_dump *dump)
{
	const struct brtally_crash *about = &dump->module;
	u64 first = about->module + about->layout.module_list, node = first;

	for (size_t i = 0; node && (!i || node != first) && i < MAX_MODULES; i++) {
		if (node >= about->modules_start)
			load_module(text, dump, node - about->layout.module_list);
		node = pointer_at(dump, node);
	}
	if (text->bpf_list)
		load_programs(text, dump);
}
