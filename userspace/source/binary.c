// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>

#include "binary.h"
#include "bisect.h"
#include "capture/objects.h"
#include "lib/elf_file.h"
#include "lib/file.h"
#include "lib/program.h"
#include "view/function.h"

/* libdwfl's own search could go to the network. */
static int find_nothing(Dwfl_Module *module, void **ctx, const char *name, Dwarf_Addr base,
			const char *path, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

struct bt_binary *bt_binary_open(const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_nothing,
		.section_address = dwfl_offline_section_address,
	};
	struct bt_binary *binary;
	const u8 *id = NULL;
	GElf_Addr where;
	int size;

	if (!bt_file_exists(path))
		return NULL;
	binary = bt_need(calloc(1, sizeof(*binary)));
	binary->dwfl = bt_need(dwfl_begin(&callbacks));
	binary->module = dwfl_report_offline(binary->dwfl, "", path, -1);
	if (!binary->module || dwfl_report_end(binary->dwfl, NULL, NULL)) {
		bt_binary_close(binary);
		return NULL;
	}
	size = dwfl_module_build_id(binary->module, &id, &where);
	binary->build_id = bt_hex(id, max(size, 0));
	binary->path = bt_need(strdup(path));
	return binary;
}

bool bt_binary_has_id(const struct bt_binary *binary, const char *id)
{
	size_t length = max_t(size_t, strlen(id), 2 * BT_BUILD_ID_SIZE);

	return *id && !strncmp(binary->build_id, id, length);
}

void bt_binary_close(struct bt_binary *binary)
{
	if (!binary)
		return;
	dwfl_end(binary->dwfl);
	free(binary->by_name);
	free(binary->labels);
	free(binary->build_id);
	free(binary->path);
	free(binary);
}

static bool is_code(const struct bt_binary *binary, size_t section, GElf_Shdr *header)
{
	return gelf_getshdr(elf_getscn(binary->elf, section), header) &&
	       (header->sh_flags & SHF_EXECINSTR);
}

static const char *name_of(const struct bt_binary *binary, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(binary->elf, &names))
		return "";
	return elf_strptr(binary->elf, names, header->sh_name) ?: "";
}

static void add_label(struct bt_binary *binary, int index)
{
	GElf_Addr address;
	GElf_Word section;
	GElf_Shdr header;
	Dwarf_Addr bias;
	GElf_Sym symbol;
	const char *name = dwfl_module_getsym_info(binary->module, index, &symbol, &address,
						   &section, NULL, &bias);
	u64 within;

	if (!name || !*name || str_has_prefix(name, ".L") ||
	    GELF_ST_TYPE(symbol.st_info) == STT_SECTION || !is_code(binary, section, &header))
		return;
	address -= bias;
	within = address - header.sh_addr;
	if (within >= header.sh_size)
		return;
	*bt_append(&binary->labels, &binary->nr_labels) = (struct bt_label){
		.name = name,
		.address = address,
		.size = min_t(u64, symbol.st_size ?: U64_MAX, header.sh_size - within),
		.section = section,
		.merit = 2 * !!symbol.st_size + (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL),
	};
}

static int by_address(const void *left, const void *right)
{
	const struct bt_label *a = left, *b = right;

	return bt_compare(a->address, b->address) ?: bt_compare(a->merit, b->merit) ?:
	       strcmp(b->name, a->name);
}

static void measure_labels(struct bt_binary *binary)
{
	qsort(binary->labels, binary->nr_labels, sizeof(*binary->labels), by_address);
	for (size_t i = binary->nr_labels - 1; i--;) {
		struct bt_label *label = &binary->labels[i], *next = label + 1;

		if (label->section == next->section)
			label->room = next->address - label->address ?: next->room;
		if (label->room)
			label->size = min(label->size, label->room);
	}
}

void bt_binary_load(struct bt_binary *binary)
{
	Elf_Scn *scn = NULL;
	GElf_Shdr section;
	GElf_Ehdr header;
	Dwarf_Addr bias;
	int nr;

	if (binary->elf)
		return;
	binary->dwarf = dwfl_module_getdwarf(binary->module, &bias);
	binary->elf = dwfl_module_getelf(binary->module, &bias);
	binary->is_module = gelf_getehdr(binary->elf, &header) && header.e_type == ET_REL;
	binary->is_32_bit = gelf_getclass(binary->elf) == ELFCLASS32;
	while ((scn = elf_nextscn(binary->elf, scn)))
		binary->has_code |= is_code(binary, elf_ndxscn(scn), &section) &&
				    section.sh_type != SHT_NOBITS;
	nr = dwfl_module_getsymtab(binary->module);
	for (int i = 0; i < nr; i++)
		add_label(binary, i);
	if (binary->nr_labels)
		measure_labels(binary);
}

const struct bt_label *bt_binary_label_at(const struct bt_binary *binary, u64 address)
{
	size_t nr = bt_count_while(i, binary->nr_labels, binary->labels[i].address <= address);
	const struct bt_label *label = nr ? &binary->labels[nr - 1] : NULL;

	return label && address - label->address < label->size ? label : NULL;
}

static int by_name(const void *left, const void *right)
{
	const struct bt_label *const *a = left, *const *b = right;

	return strcmp((*a)->name, (*b)->name);
}

const struct bt_label **bt_binary_labels_named(struct bt_binary *binary, const char *name,
					       size_t *nr)
{
	size_t all = binary->nr_labels, first;

	if (!binary->by_name) {
		binary->by_name = bt_need(calloc(all + 1, sizeof(*binary->by_name)));
		for (size_t i = 0; i < all; i++)
			binary->by_name[i] = &binary->labels[i];
		qsort(binary->by_name, all, sizeof(*binary->by_name), by_name);
	}
	first = bt_count_while(i, all, strcmp(binary->by_name[i]->name, name) < 0);
	*nr = bt_count_while(i, all, strcmp(binary->by_name[i]->name, name) <= 0) - first;
	return binary->by_name + first;
}

const char *bt_binary_section_of(const struct bt_binary *binary, const struct bt_label *label,
				 u64 *offset)
{
	GElf_Shdr header = {};

	is_code(binary, label->section, &header);
	*offset = label->address - header.sh_addr;
	return name_of(binary, &header);
}

const u8 *bt_binary_code(const struct bt_binary *binary, u64 address, size_t *size)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(binary->elf, section))) {
		GElf_Shdr header;
		Elf_Data *data;
		u64 offset;

		if (!is_code(binary, elf_ndxscn(section), &header))
			continue;
		offset = address - header.sh_addr;
		data = offset < header.sh_size ? elf_getdata(section, NULL) : NULL;
		if (data && data->d_buf && offset < data->d_size) {
			*size = data->d_size - offset;
			return data->d_buf + offset;
		}
	}
	return NULL;
}

static bool is_text_segment(const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

bool bt_binary_address_of(const struct bt_binary *binary, u64 offset, u64 *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (is_text_segment(&segment) && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

u64 bt_binary_text_segment(const struct bt_binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (is_text_segment(&segment))
			return segment.p_vaddr;
	return 0;
}

const char *bt_binary_module_name(const struct bt_binary *binary)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(binary->elf, section))) {
		const char *tag, *end, *nul;
		GElf_Shdr header;
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) || strcmp(name_of(binary, &header), ".modinfo"))
			continue;
		data = elf_getdata(section, NULL);
		if (!data || !data->d_buf)
			break;
		end = data->d_buf + data->d_size;
		for (tag = data->d_buf; (nul = memchr(tag, '\0', end - tag)); tag = nul + 1)
			if (str_has_prefix(tag, "name="))
				return tag + strlen("name=");
	}
	return NULL;
}
