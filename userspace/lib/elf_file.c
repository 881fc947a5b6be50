// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <linux/minmax.h>
#include <string.h>

#include "elf_file.h"
#include "hash.h"
#include "program.h"

bool bt_is_elf(const struct bt_file *file)
{
	return file->size >= SELFMAG && !memcmp(file->bytes, ELFMAG, SELFMAG);
}

/* NULL unless it is a little-endian ELF file, which libelf reads without writing to it. */
static Elf *open_elf(const struct bt_file *file, GElf_Ehdr *header)
{
	Elf *elf;

	if (!bt_is_elf(file) || file->size < EI_NIDENT || file->bytes[EI_DATA] != ELFDATA2LSB)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)file->bytes, file->size);
	if (gelf_getehdr(elf, header))
		return elf;
	elf_end(elf);
	return NULL;
}

static void find_build_id(Elf *elf, const GElf_Phdr *notes, struct bt_elf_facts *facts)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, notes->p_offset, notes->p_filesz,
					      notes->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t at = 0, name, value;
	GElf_Nhdr note;

	while (data && (at = gelf_getnote(data, at, &note, &name, &value))) {
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(data->d_buf + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			facts->build_id_size = min_t(size_t, note.n_descsz, BT_MAX_BUILD_ID_SIZE);
			memcpy(facts->build_id, data->d_buf + value, facts->build_id_size);
		}
	}
}

bool bt_elf_facts(const struct bt_file *file, struct bt_elf_facts *facts)
{
	GElf_Ehdr header;
	GElf_Phdr segment;
	Elf *elf = open_elf(file, &header);

	if (!elf)
		return false;
	*facts = (struct bt_elf_facts){
		.is_arm = header.e_machine == EM_AARCH64 || header.e_machine == EM_ARM,
	};
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			find_build_id(elf, &segment, facts);
	elf_end(elf);
	return facts->is_arm || header.e_machine == EM_X86_64 || header.e_machine == EM_386;
}

void bt_elf_load_core(struct bt_image *image, const struct bt_file *file)
{
	GElf_Ehdr header;
	GElf_Phdr segment;
	Elf *elf = open_elf(file, &header);

	if (!elf)
		bt_die("%s: not an ELF file", file->path);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			bt_image_add(image, (struct bt_segment){
				.name = file->path,
				.file = file,
				.address = segment.p_vaddr,
				.offset = segment.p_offset,
				.size = segment.p_filesz,
			});
	}
	elf_end(elf);
}

/* Assembly code often has labels of no type. Those with a $ only mark the instruction set. */
static bool convert(Elf *elf, const GElf_Ehdr *header, const GElf_Shdr *table, const GElf_Sym *from,
		    struct bt_elf_symbol *symbol)
{
	unsigned int type = GELF_ST_TYPE(from->st_info);
	GElf_Shdr section;
	u64 within;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    !gelf_getshdr(elf_getscn(elf, from->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return false;
	symbol->name = elf_strptr(elf, table->sh_link, from->st_name);
	/* Bit 0 marks T32 code. */
	symbol->address = header->e_machine == EM_ARM ? from->st_value & ~1ULL : from->st_value;
	within = symbol->address - section.sh_addr;
	symbol->offset = section.sh_offset + within;
	symbol->has_size = from->st_size;
	symbol->size = from->st_size ?: section.sh_size - within;
	symbol->is_global = GELF_ST_BIND(from->st_info) == STB_GLOBAL;
	symbol->is_dynamic = table->sh_type == SHT_DYNSYM;
	return symbol->name && *symbol->name && *symbol->name != '$' && within < section.sh_size;
}

void bt_elf_each_symbol(const struct bt_file *file,
			void (*take)(void *ctx, const struct bt_elf_symbol *symbol), void *ctx)
{
	GElf_Ehdr header;
	Elf *elf = open_elf(file, &header);
	Elf_Scn *section = NULL;

	while (elf && (section = elf_nextscn(elf, section))) {
		struct bt_elf_symbol symbol;
		GElf_Shdr table;
		GElf_Sym entry;
		Elf_Data *data;

		if (!gelf_getshdr(section, &table) ||
		    (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM))
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 0; gelf_getsym(data, i, &entry); i++)
			if (convert(elf, &header, &table, &entry, &symbol))
				take(ctx, &symbol);
	}
	elf_end(elf);
}

static u64 hash_code_sections(const struct bt_file *file)
{
	GElf_Ehdr header;
	Elf *elf = open_elf(file, &header);
	Elf_Scn *section = NULL;
	u64 hash = BT_HASH_START;
	GElf_Shdr about;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &about)) {
		const u64 extent[] = { about.sh_addr, about.sh_size };

		if (about.sh_flags & SHF_EXECINSTR)
			hash = bt_hash_bytes(hash, extent, sizeof(extent));
	}
	elf_end(elf);
	return hash;
}

/* A sum, since tools reorder the table. */
static void sum_symbol(void *ctx, const struct bt_elf_symbol *symbol)
{
	const u64 extent[] = { symbol->address, symbol->size };
	u64 hash = bt_hash_bytes(BT_HASH_START, extent, sizeof(extent)), *sum = ctx;

	if (!symbol->is_dynamic)
		*sum += bt_hash_bytes(hash, symbol->name, strlen(symbol->name));
}

bool bt_elf_same_layout(const struct bt_file *a, const struct bt_file *b)
{
	u64 in_a = 0, in_b = 0;

	bt_elf_each_symbol(a, sum_symbol, &in_a);
	bt_elf_each_symbol(b, sum_symbol, &in_b);
	return hash_code_sections(a) == hash_code_sections(b) && (!in_a || !in_b || in_a == in_b);
}

void bt_elf_each_table(const struct bt_file *file, void (*take)(void *ctx, u64 offset, u64 size),
		       void *ctx)
{
	Elf_Scn *section = NULL;
	GElf_Ehdr header;
	GElf_Phdr segment;
	GElf_Shdr about;
	Elf *elf = open_elf(file, &header);
	size_t nr;

	if (!elf)
		return;
	take(ctx, 0, header.e_ehsize);
	if (!elf_getphdrnum(elf, &nr))
		take(ctx, header.e_phoff, nr * header.e_phentsize);
	if (!elf_getshdrnum(elf, &nr))
		take(ctx, header.e_shoff, nr * header.e_shentsize);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			take(ctx, segment.p_offset, segment.p_filesz);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &about))
		if (about.sh_type == SHT_SYMTAB || about.sh_type == SHT_DYNSYM ||
		    about.sh_type == SHT_STRTAB || about.sh_type == SHT_SYMTAB_SHNDX)
			take(ctx, about.sh_offset, about.sh_size);
	elf_end(elf);
}
