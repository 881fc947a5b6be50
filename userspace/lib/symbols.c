// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <string.h>

#include "elf_file.h"
#include "parse.h"
#include "program.h"
#include "symbols.h"
#include "view/function.h"

#define MAX_LIST_SIZE	BIT(30)
#define BLANKS		" \t"
/* A list has no sizes. A name reaches to the next, but no further than this. */
#define MAX_LISTED_SIZE	SZ_64K

/* Of names at one address, the one of the highest grade stays. */
enum grade {
	GRADE_END,		/* it is of no code, and only ends the one before */
	GRADE_LOCAL_LABEL,
	GRADE_LABEL,
	GRADE_LOCAL,		/* from here on they have a size of their own */
	GRADE_GLOBAL,
};

struct bt_name {
	struct bt_symbol symbol;
	enum grade grade;
	u32 turn;		/* among those of one grade, the lowest stays */
	u64 first, last;	/* of a file: what is mapped of it */
};

/* The string at 0 is "". */
static u32 add_string(struct bt_symbols *symbols, const char *text, size_t length)
{
	size_t offset;

	if (!symbols->strings_size)
		bt_append(&symbols->strings, &symbols->strings_size);
	offset = symbols->strings_size;
	if (!length)
		return 0;
	if (offset + length >= U32_MAX)
		bt_die("the names of the symbols take more than 4 GiB");
	while (length--)
		*bt_append(&symbols->strings, &symbols->strings_size) = *text++;
	bt_append(&symbols->strings, &symbols->strings_size);
	return offset;
}

static void set_module(struct bt_symbols *symbols, const char *text, size_t length)
{
	const char *latest = symbols->module ? symbols->strings + symbols->module : "";

	if (strlen(latest) != length || strncmp(latest, text, length))
		symbols->module = add_string(symbols, text, length);
}

static struct bt_name *add_name(struct bt_symbols *symbols, u64 start, u64 size, const char *text,
				size_t length, enum grade grade)
{
	struct bt_name *name = bt_append(&symbols->names, &symbols->nr);

	name->symbol.start = start;
	name->symbol.size = min(min_t(u64, size, U32_MAX), U64_MAX - start);
	name->symbol.name = add_string(symbols, text, length);
	name->symbol.module = symbols->module;
	name->grade = grade;
	name->turn = name->symbol.name;
	return name;
}

struct source {
	struct bt_symbols *symbols;
	const struct bt_segment *segment;	/* where the file is mapped; else by @shift */
	u64 shift;
};

static void take_elf_symbol(void *ctx, const struct bt_elf_symbol *symbol)
{
	const struct source *source = ctx;
	const struct bt_segment *segment = source->segment;
	u64 start = symbol->address + source->shift;
	struct bt_name *name;

	if (segment) {
		if (symbol->offset - segment->offset >= segment->size)
			return;
		start = segment->address + (symbol->offset - segment->offset);
	}
	name = add_name(source->symbols, start, symbol->size, symbol->name, strlen(symbol->name),
			(symbol->has_size ? GRADE_LOCAL : GRADE_LOCAL_LABEL) + symbol->is_global);
	/* Aliases in user code go by name, as in source/binary.c: a rebuild may reorder them. */
	if (segment)
		name->turn = U32_MAX;
}

/* "ADDRESS TYPE NAME [MODULE]". nm prints undefined symbols without an address. */
static const char *take_line(void *ctx, const char *line)
{
	const struct source *source = ctx;
	const char *type, *name, *module;
	u64 address;

	if (strchr("Uwv", line[0]) && isblank((unsigned char)line[1]))
		return NULL;
	if (!bt_parse_number(&line, 16, &address))
		return "expected an ELF file, or lines like 'ffffffff81000000 T _stext'";
	type = line + strspn(line, BLANKS);
	if (!*type || !isblank((unsigned char)type[1]))
		return "expected a letter and a name after the address";
	name = type + 1 + strspn(type + 1, BLANKS);
	module = name + strcspn(name, BLANKS);
	line = module + strspn(module, BLANKS "[");
	set_module(source->symbols, line, strcspn(line, "]"));
	if (address && *name != '$')
		add_name(source->symbols, address + source->shift, MAX_LISTED_SIZE, name,
			 module - name, !strchr("TtWw", *type) ? GRADE_END :
			 *type == 'T' ? GRADE_LABEL : GRADE_LOCAL_LABEL);
	return NULL;
}

void bt_symbols_load(struct bt_symbols *symbols, const char *path, u64 shift)
{
	struct source source = { .symbols = symbols, .shift = shift };
	struct bt_file file = { .path = (char *)path };
	size_t before = symbols->nr;

	file.bytes = bt_file_map(path, &file.size);
	set_module(symbols, "", 0);
	if (bt_is_elf(&file))
		bt_elf_each_symbol(&file, take_elf_symbol, &source);
	else
		bt_parse_file(&source, path, MAX_LIST_SIZE, take_line);
	bt_file_unmap(file.bytes, file.size);
	if (symbols->nr == before)
		bt_die("%s: has no symbols of code with an address", path);
}

static void load_segment(struct bt_symbols *symbols, const struct bt_segment *segment)
{
	struct source source = { .symbols = symbols, .segment = segment };
	const char *base = basename(segment->name);
	struct bt_name *file;

	set_module(symbols, "", 0);
	file = add_name(symbols, segment->address - segment->offset, 0, base, strlen(base),
			GRADE_END);
	file->symbol.is_file = true;
	file->first = segment->address;
	file->last = segment->address + (segment->size - 1);
	symbols->module = file->symbol.name;
	bt_elf_each_symbol(segment->file, take_elf_symbol, &source);
}

void bt_symbols_load_trace(struct bt_symbols *symbols, const struct bt_trace *trace)
{
	if (trace->kallsyms)
		bt_symbols_load(symbols, trace->kallsyms, 0);
	for (size_t i = 0; i < trace->image.nr; i++) {
		const struct bt_segment *segment = &trace->image.segments[i];

		if (segment->wanted && segment->file && bt_is_elf(segment->file) &&
		    bt_is_user(segment->address))
			load_segment(symbols, segment);
	}
}

/* Files come last. Of names at one address, the first stays. */
static int by_place(const void *left, const void *right, void *strings)
{
	const struct bt_name *a = left, *b = right;

	return bt_compare(a->symbol.is_file, b->symbol.is_file) ?: bt_compare(a->first, b->first) ?:
	       bt_compare(a->symbol.start, b->symbol.start) ?: bt_compare(b->grade, a->grade) ?:
	       bt_compare(a->turn, b->turn) ?:
	       strcmp(strings + a->symbol.name, strings + b->symbol.name);
}

/* Leaves names that do not overlap, and returns how many. */
static size_t drop_overlaps(struct bt_name *names, size_t nr)
{
	size_t kept = 0;

	for (size_t i = 0; i < nr; i++) {
		struct bt_name *before = kept ? &names[kept - 1] : NULL;
		u64 distance = before ? names[i].symbol.start - before->symbol.start : 0;

		if (before && distance < before->symbol.size) {
			if (!distance || before->grade >= GRADE_LOCAL)
				continue;
			before->symbol.size = distance;
		}
		if (names[i].grade != GRADE_END && names[i].symbol.start)
			names[kept++] = names[i];
	}
	return kept;
}

static int locate(const void *key, const void *element)
{
	const struct bt_name *name = element;
	u64 address = *(const u64 *)key;

	return address < name->first ? -1 : address > name->last;
}

/* The names of functions, and then those of files. Name n is symbol n + 1. */
struct table {
	struct bt_name *names;
	size_t nr_functions, nr_files;
};

static u32 symbol_at(const struct table *table, u64 address)
{
	const struct bt_name *name;

	name = bsearch(&address, table->names, table->nr_functions, sizeof(*name), locate) ?:
	       bsearch(&address, table->names + table->nr_functions, table->nr_files, sizeof(*name),
		       locate);
	return name ? name - table->names + 1 : BT_NO_SYMBOL;
}

static struct table make_table(struct bt_symbols *symbols)
{
	struct table table = { .names = symbols->names ?: bt_need(malloc(sizeof(*table.names))) };
	size_t nr = symbols->nr;

	qsort_r(table.names, nr, sizeof(*table.names), by_place, symbols->strings);
	while (nr && table.names[nr - 1].symbol.is_file)
		nr--;
	table.nr_files = symbols->nr - nr;
	table.nr_functions = drop_overlaps(table.names, nr);
	memmove(table.names + table.nr_functions, table.names + nr,
		table.nr_files * sizeof(*table.names));
	for (struct bt_name *name = table.names; name < table.names + table.nr_functions; name++) {
		name->first = name->symbol.start;
		name->last = name->first + name->symbol.size - 1;
	}
	return table;
}

void bt_profile_build(struct bt_profile *profile, struct bt_symbols *symbols,
		      const struct bt_tally *counts)
{
	struct table table = make_table(symbols);
	size_t nr = table.nr_functions + table.nr_files;

	add_string(symbols, "", 0);
	*profile = (struct bt_profile){
		.records = counts->records,
		.nr_records = counts->nr,
		.ends = bt_need(calloc(counts->nr + 1, sizeof(*profile->ends))),
		.symbols = bt_need(calloc(nr + 1, sizeof(*profile->symbols))),
		.nr_symbols = nr + 1,
		.strings = symbols->strings,
	};
	for (size_t i = 0; i < nr; i++) {
		profile->symbols[i + 1] = table.names[i].symbol;
		if (i < table.nr_functions)
			profile->symbols[i + 1].next = symbol_at(&table, table.names[i].last + 1);
	}
	for (u32 i = 0; i < counts->nr; i++) {
		profile->ends[i].from = symbol_at(&table, counts->records[i].from);
		profile->ends[i].to = symbol_at(&table, bt_far_end(&counts->records[i]));
	}
	free(table.names);
	*symbols = (struct bt_symbols){};
}

void bt_profile_free(struct bt_profile *profile)
{
	free(profile->ends);
	free(profile->symbols);
	free(profile->strings);
}
