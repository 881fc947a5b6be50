// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "elf_functions.h"
#include "hot.h"
#include "program.h"
#include "view/function.h"
#include "view/verdict.h"

/* A file of user code, wherever it is mapped. */
struct file {
	char *path;
	u32 identity;
	struct bt_elf_functions functions;
	struct bt_hot_row **rows;	/* for each function; NULL until it runs */
};

/* A symbol of the ring. */
struct source {
	u32 number;
	u64 start;
	struct bt_hot_row *row;		/* NULL if the views leave it out */
	struct file *file;		/* NULL for the kernel's code */
};

static int by_label(const void *left, const void *right)
{
	const struct bt_hot_row *a = left, *b = right;

	return strcmp(a->label, b->label);
}

static int by_number(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return bt_compare(a->number, b->number);
}

static int by_identity(const void *left, const void *right)
{
	const struct file *a = left, *b = right;

	return strcmp(a->path, b->path) ?: bt_compare(a->identity, b->identity);
}

static void free_row(void *item)
{
	struct bt_hot_row *row = item;

	free(row->label);
	free(row);
}

static struct bt_hot_row *find_row(struct bt_hot *hot, const struct bt_function *function)
{
	struct bt_hot_row *row = bt_need(calloc(1, sizeof(*row))), **known;
	size_t size;
	struct seq_file label = { bt_need(open_memstream(&row->label, &size)) };

	bt_function_show(&label, function);
	if (fclose(label.file))
		bt_die("out of memory");
	known = bt_need(tsearch(row, &hot->labels, by_label));
	if (*known != row)
		free_row(row);
	return *known;
}

/* A profile of this one symbol tells how the views show it, if at all. */
static struct bt_hot_row *row_of(struct bt_hot *hot, const char *name, const char *module,
				 bool is_file)
{
	struct bt_symbol symbol = { .module = strlen(name) + 1, .is_file = is_file };
	const struct bt_profile profile = {
		.symbols = &symbol,
		.nr_symbols = 1,
		.strings = bt_format("%s%c%s", name, '\0', module),
	};
	struct bt_function *function = bt_need(bt_functions_build(&profile));
	struct bt_hot_row *row = function->shown_as ? find_row(hot, function) : NULL;

	kvfree(function);
	free(profile.strings);
	return row;
}

static struct file *find_file(struct bt_hot *hot, const struct brtally_symbol *symbol)
{
	struct file key = { (char *)bt_symbol_name(symbol), symbol->size };
	struct file **known = tfind(&key, &hot->files, by_identity), *file;
	struct bt_file elf = { .path = key.path };

	if (known)
		return *known;
	if (*elf.path != '/' || !bt_file_exists(elf.path))
		return NULL;
	file = bt_need(malloc(sizeof(*file)));
	*file = (struct file){ bt_need(strdup(key.path)), key.identity };
	elf.bytes = bt_file_map(elf.path, &elf.size);
	bt_elf_functions_load(&file->functions, &elf);
	bt_file_unmap(elf.bytes, elf.size);
	file->rows = bt_need(calloc(file->functions.nr + 1, sizeof(*file->rows)));
	bt_need(tsearch(file, &hot->files, by_identity));
	return file;
}

static void free_file(void *item)
{
	struct file *file = item;

	bt_elf_functions_free(&file->functions);
	free(file->rows);
	free(file->path);
	free(file);
}

static void take_symbol(struct bt_hot *hot, const struct brtally_symbol *symbol)
{
	struct source *source = bt_need(malloc(sizeof(*source))), **known;
	bool is_file = symbol->flags & BRTALLY_SYMBOL_FILE;

	*source = (struct source){
		.number = symbol->number,
		.start = symbol->start,
		.row = row_of(hot, bt_symbol_name(symbol), bt_symbol_module(symbol), is_file),
		.file = is_file ? find_file(hot, symbol) : NULL,
	};
	known = bt_need(tsearch(source, &hot->symbols, by_number));
	if (*known != source)
		free(source);
}

/* What lies in no function of a file goes to the file's own row. */
static struct bt_hot_row *row_of_run(struct bt_hot *hot, const struct brtally_run *run)
{
	struct source key = { run->symbol }, **source = tfind(&key, &hot->symbols, by_number);
	const struct bt_profile *profile;
	struct file *file;
	u32 function;

	if (!source)
		return row_of(hot, "", "", false);
	file = (*source)->file;
	function = file ? bt_elf_function_at(&file->functions, run->start - (*source)->start) :
			  BT_NO_SYMBOL;
	if (function == BT_NO_SYMBOL)
		return (*source)->row;
	profile = &file->functions.profile;
	if (!file->rows[function])
		file->rows[function] = find_row(hot, &(struct bt_function){
			.name = profile->strings + profile->symbols[function].name,
			.module = profile->strings + profile->symbols[function].module,
		});
	return file->rows[function];
}

static void take_run(struct bt_hot *hot, const struct brtally_run *run)
{
	u64 instructions = run->count * run->instructions;
	struct bt_hot_row *row = row_of_run(hot, run);

	if (!row || !instructions)
		return;
	if (!row->instructions)
		*bt_append(&hot->rows, &hot->nr_rows) = row;
	row->instructions += instructions;
	hot->instructions += instructions;
}

static void take_gap(struct bt_hot *hot, const struct brtally_gap *gap)
{
	enum bt_loss loss = 0;

	while (loss < BT_NR_LOSSES && strcmp(gap->reason, bt_loss_names[loss].reason))
		loss++;
	hot->loss[loss < BT_NR_LOSSES ? loss : BT_LOSS_BAD_TRACE] += gap->count;
}

void bt_hot_take(struct bt_hot *hot, const struct brtally_record *record)
{
	const struct brtally_run *run;

	switch (record->type) {
	case BRTALLY_SYMBOL:
		take_symbol(hot, bt_body(record));
		break;
	case BRTALLY_RUNS:
		bt_for_each_entry(run, record)
			take_run(hot, run);
		break;
	case BRTALLY_GAP:
		take_gap(hot, bt_body(record));
		break;
	case BRTALLY_CLEAR:
		bt_hot_free(hot);
		break;
	}
}

static int by_instructions(const void *left, const void *right)
{
	const struct bt_hot_row *a = *(struct bt_hot_row *const *)left;
	const struct bt_hot_row *b = *(struct bt_hot_row *const *)right;

	return bt_compare(b->instructions, a->instructions) ?: by_label(a, b);
}

void bt_hot_sort(struct bt_hot *hot)
{
	if (hot->nr_rows)
		qsort(hot->rows, hot->nr_rows, sizeof(*hot->rows), by_instructions);
}

void bt_hot_reset(struct bt_hot *hot)
{
	while (hot->nr_rows)
		hot->rows[--hot->nr_rows]->instructions = 0;
	hot->instructions = 0;
	memset(hot->loss, 0, sizeof(hot->loss));
}

void bt_hot_free(struct bt_hot *hot)
{
	tdestroy(hot->symbols, free);
	tdestroy(hot->files, free_file);
	tdestroy(hot->labels, free_row);
	free(hot->rows);
	*hot = (struct bt_hot){};
}
