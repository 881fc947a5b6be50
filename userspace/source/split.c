// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>

#include "lib/elf_functions.h"
#include "lib/program.h"
#include "origin.h"
#include "split.h"

/* A file of user code. The arrays hold the numbers of new symbols, or 0. */
struct file {
	struct bt_origin *origin;
	u32 path;
	u32 *of_label;
	struct bt_elf_functions kept;	/* by the capture, for when the file is gone */
	u32 *of_kept;
};

struct entry {
	struct bt_record record;
	struct bt_ends ends;
};

struct splitter {
	struct bt_profile *profile;
	size_t nr_records, nr_ends, nr_symbols, strings_size;
	struct file *files;		/* by origin */
	struct file **file_of;		/* by the capture's symbol */
};

static u32 add_string(struct splitter *splitter, const char *string)
{
	return bt_append_string(&splitter->profile->strings, &splitter->strings_size, string);
}

static u32 add_symbol(struct splitter *splitter, struct bt_symbol symbol)
{
	*bt_append(&splitter->profile->symbols, &splitter->nr_symbols) = symbol;
	return splitter->nr_symbols - 1;
}

static u32 add_function(struct splitter *splitter, const struct file *file, const char *name,
			u64 offset, u64 size)
{
	return add_symbol(splitter, (struct bt_symbol){
		offset, size, .name = add_string(splitter, name), .module = file->path,
	});
}

static struct file *open_file(struct splitter *splitter, struct bt_origin *origin, u32 path)
{
	struct file *file = &splitter->files[origin->number];

	if (file->origin)
		return file;
	file->origin = origin;
	file->path = path;
	if (origin->code)
		file->of_label = bt_need(calloc(origin->binary->nr_labels + 1, sizeof(u32)));
	if (origin->object.elf.size)
		bt_elf_functions_load(&file->kept, &origin->object.elf);
	file->of_kept = bt_need(calloc(file->kept.nr + 1, sizeof(u32)));
	return file;
}

static void close_file(struct file *file)
{
	if (file->origin && file->origin->object.elf.size)
		bt_elf_functions_free(&file->kept);
	free(file->of_label);
	free(file->of_kept);
}

static void copy_symbols(struct splitter *splitter, struct bt_lines *lines)
{
	const struct bt_profile *from = &lines->capture->profile;

	for (u32 i = 0; i < from->nr_symbols; i++) {
		struct bt_symbol symbol = from->symbols[i];
		const struct bt_function function = {
			&symbol, from->strings + symbol.name, from->strings + symbol.module
		};
		struct bt_origin *origin = symbol.is_file ? bt_origin_of(lines, &function) : NULL;

		symbol.name = add_string(splitter, function.name);
		symbol.module = add_string(splitter, function.module);
		add_symbol(splitter, symbol);
		if (origin && !origin->is_ambiguous)
			splitter->file_of[i] = open_file(splitter, origin, symbol.name);
	}
}

static u32 function_at(struct splitter *splitter, struct file *file, u64 offset)
{
	const struct bt_binary *binary = file->origin->binary;
	const struct bt_profile *kept = &file->kept.profile;
	const struct bt_label *label = NULL;
	const struct bt_symbol *symbol;
	u32 *number, index;
	u64 address;

	if (file->of_label && bt_binary_address_of(file->origin->code, offset, &address))
		label = bt_binary_label_at(binary, address);
	if (label) {
		number = &file->of_label[label - binary->labels];
		*number = *number ?: add_function(splitter, file, label->name,
						  offset - (address - label->address), label->size);
		return *number;
	}
	index = file->kept.nr ? bt_elf_function_at(&file->kept, offset) : BT_NO_SYMBOL;
	if (index == BT_NO_SYMBOL)
		return BT_NO_SYMBOL;
	symbol = &kept->symbols[index];
	number = &file->of_kept[index];
	*number = *number ?: add_function(splitter, file, kept->strings + symbol->name,
					  symbol->start, symbol->size);
	return *number;
}

/* Returns the new symbol for one end of a record, and changes its *@address to suit. */
static u32 move_end(struct splitter *splitter, u32 symbol, u64 *address)
{
	struct file *file = splitter->file_of[symbol];
	u64 offset = *address - splitter->profile->symbols[symbol].start;
	u32 function = file ? function_at(splitter, file, offset) : BT_NO_SYMBOL;

	if (function == BT_NO_SYMBOL)
		return symbol;
	*address = offset;
	return function;
}

static void add_record(struct splitter *splitter, struct bt_record record, struct bt_ends ends)
{
	*bt_append(&splitter->profile->records, &splitter->nr_records) = record;
	*bt_append(&splitter->profile->ends, &splitter->nr_ends) = ends;
}

/* How many bytes from @address on are in @symbol, up to those of a whole run. */
static u64 room_in(const struct bt_symbol *symbol, u64 address)
{
	u64 within = address - symbol->start;

	if (symbol->is_file || !symbol->start)
		return BT_RUN_MAX;
	return within < symbol->size ? min_t(u64, symbol->size - within, BT_RUN_MAX) : 0;
}

static void add_run(struct splitter *splitter, struct bt_record rest, u32 symbol)
{
	while (rest.to) {
		struct bt_record run = rest;
		u32 own = move_end(splitter, symbol, &run.from);
		u64 room = room_in(&splitter->profile->symbols[own], run.from);
		u64 beyond = room < BT_RUN_MAX ? bt_run_starts(&run) >> room << room : 0;
		unsigned int size = beyond ? __ffs64(beyond) : 0;

		if (!beyond) {
			add_record(splitter, run, (struct bt_ends){ own, own });
			return;
		}
		run.to &= BIT_ULL(size) - 1;
		run.kind = (run.kind & ~BT_KIND_MASK) | BT_RUN_OPEN;
		if (size)
			add_record(splitter, run, (struct bt_ends){ own, own });
		rest.from += size;
		rest.to >>= size;
		if (own == symbol || !size)
			symbol = splitter->profile->symbols[symbol].next;
	}
}

static int by_address(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return bt_compare(a->record.from, b->record.from);
}

/* All that follows finds its data in the caches if the records are in order. */
static struct entry *sort_records(const struct bt_profile *profile)
{
	struct entry *entries = bt_need(calloc(profile->nr_records + 1, sizeof(*entries)));

	for (u32 i = 0; i < profile->nr_records; i++)
		entries[i] = (struct entry){ profile->records[i], profile->ends[i] };
	qsort(entries, profile->nr_records, sizeof(*entries), by_address);
	return entries;
}

void bt_profile_split(struct bt_profile *profile, struct bt_lines *lines)
{
	const struct bt_profile *from = &lines->capture->profile;
	struct entry *entries = sort_records(from);
	size_t nr_files = lines->nr_origins;
	struct splitter splitter = {
		.profile = profile,
		.files = bt_need(calloc(nr_files + 1, sizeof(*splitter.files))),
		.file_of = bt_need(calloc(from->nr_symbols, sizeof(*splitter.file_of))),
	};

	*profile = (struct bt_profile){};
	copy_symbols(&splitter, lines);
	for (u32 i = 0; i < from->nr_records; i++) {
		struct bt_record record = entries[i].record;
		struct bt_ends ends = entries[i].ends;

		if (bt_is_run(&record)) {
			add_run(&splitter, record, ends.from);
			continue;
		}
		ends.from = move_end(&splitter, ends.from, &record.from);
		ends.to = move_end(&splitter, ends.to, &record.to);
		add_record(&splitter, record, ends);
	}
	profile->nr_records = splitter.nr_records;
	profile->nr_symbols = splitter.nr_symbols;

	for (size_t i = 0; i < nr_files; i++)
		close_file(&splitter.files[i]);
	free(splitter.file_of);
	free(splitter.files);
	free(entries);
}
