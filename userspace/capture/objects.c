// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/minmax.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/debugfs.h"
#include "lib/elf_file.h"
#include "lib/program.h"
#include "objects.h"
#include "snapshot/write.h"

#define NOTE_ALIGN	4
#define ELF_STEP	(256 << 10)

char *bt_hex(const u8 *bytes, size_t size)
{
	char *text = bt_need(calloc(2 * size + 1, 1));

	for (size_t i = 0; i < size; i++)
		sprintf(text + 2 * i, "%02x", bytes[i]);
	return text;
}

void bt_write_object(struct seq_file *m, enum brtally_object_kind kind, const char *name,
		     const char *build_id)
{
	struct brtally_object object = { kind, sizeof(object), sizeof(object) + strlen(name) + 1 };
	char *strings = bt_format("%s%c%s", name, 0, build_id);

	bt_write_record(m, BRTALLY_SNAP_OBJECT, &object, sizeof(object), strings,
			strlen(name) + strlen(build_id) + 2);
	free(strings);
}

void bt_write_section(struct seq_file *m, const char *name, u64 address)
{
	const struct brtally_bytes section = { .addr = address, .size = strlen(name) + 1 };

	if (address)
		bt_write_record(m, BRTALLY_SNAP_SECTION, &section, sizeof(section), name,
				section.size);
}

/* Files in sysfs do not tell their sizes, and a module may go at any time. */
static char *try_read(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *bytes = fd < 0 ? NULL : bt_read_to_end(fd, size);

	close(fd);
	return bytes;
}

static size_t note_aligned(size_t size)
{
	return size + -size % NOTE_ALIGN;
}

static char *build_id_in(const u8 *notes, size_t size)
{
	for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
		const Elf64_Nhdr *note = (const void *)(notes + at);
		size_t value = at + sizeof(*note) + note_aligned(note->n_namesz);

		at = value + note_aligned(note->n_descsz);
		if (at <= size && note->n_type == NT_GNU_BUILD_ID &&
		    note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(note + 1, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return bt_hex(notes + value, note->n_descsz);
	}
	return bt_hex(NULL, 0);
}

static void write_noted(struct seq_file *m, enum brtally_object_kind kind, const char *name,
			const char *notes_path)
{
	size_t size = 0;
	char *notes = try_read(notes_path, &size), *build_id = build_id_in((u8 *)notes, size);

	bt_write_object(m, kind, name, build_id);
	free(build_id);
	free(notes);
}

/* Only per-CPU variables come before it, so little of the slow file is read. */
static u64 start_of_text(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char name[sizeof("_text?")];
	bool found = false;
	u64 address;

	if (!symbols)
		return 0;
	while (!found && fscanf(symbols, "%llx %*c %6s%*[^\n]", &address, name) == 2)
		found = !strcmp(name, "_text");
	fclose(symbols);
	return found ? address : 0;
}

static void write_module(struct seq_file *m, const char *folder)
{
	char *notes = bt_format("%s/notes/.note.gnu.build-id", folder);
	char *pattern = bt_format("%s/sections/*", folder);
	glob_t sections;

	if (!glob(pattern, GLOB_PERIOD, NULL, &sections)) {
		write_noted(m, BRTALLY_MODULE, basename(folder), notes);
		for (char **path = sections.gl_pathv; *path; path++) {
			char *address = try_read(*path, NULL);

			bt_write_section(m, basename(*path),
					 address ? strtoull(address, NULL, 16) : 0);
			free(address);
		}
		globfree(&sections);
	}
	free(pattern);
	free(notes);
}

void bt_write_running_kernel(struct seq_file *m)
{
	struct utsname system;
	glob_t modules;

	uname(&system);
	write_noted(m, BRTALLY_KERNEL, system.release, "/sys/kernel/notes");
	bt_write_section(m, "_text", start_of_text());
	if (glob("/sys/module/*", 0, NULL, &modules))
		return;
	for (char **folder = modules.gl_pathv; *folder; folder++)
		write_module(m, *folder);
	globfree(&modules);
}

struct excerpt {
	struct seq_file *m;
	const struct bt_file *file;
};

static void write_table(void *ctx, u64 offset, u64 size)
{
	const struct excerpt *excerpt = ctx;
	const struct bt_file *file = excerpt->file;

	if (offset > file->size || size > file->size - offset)
		return;
	for (u64 end = offset + size; offset < end; offset += size) {
		struct brtally_bytes about = { offset, 0, min_t(u64, end - offset, ELF_STEP) };

		size = about.size;
		bt_write_record(excerpt->m, BRTALLY_SNAP_ELF, &about, sizeof(about),
				file->bytes + offset, size);
	}
}

void bt_write_user_file(struct seq_file *m, const char *path)
{
	struct excerpt excerpt = { m };
	struct bt_elf_facts facts = {};
	struct bt_files files = {};
	char *build_id;

	if (*path == '/' && bt_file_exists(path))
		excerpt.file = bt_files_map(&files, path);
	if (excerpt.file && !bt_elf_facts(excerpt.file, &facts))
		excerpt.file = NULL;
	build_id = bt_hex(facts.build_id, facts.build_id_size);
	bt_write_object(m, BRTALLY_FILE, path, build_id);
	if (excerpt.file && excerpt.file->size <= BT_MAX_ELF) {
		const struct brtally_bytes size = { excerpt.file->size };

		bt_write_record(m, BRTALLY_SNAP_ELF, &size, sizeof(size), NULL, 0);
		bt_elf_each_table(excerpt.file, write_table, &excerpt);
	}
	free(build_id);
	bt_files_free(&files);
}
