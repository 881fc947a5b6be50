// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <stdlib.h>
#include <string.h>

#include "bits.h"
#include "kernel.h"
#include "lib/program.h"
#include "view/function.h"

/* No function of a kernel comes near this. */
#define MAX_FUNCTION_SIZE	(16 << 20)

static int by_start(const void *left, const void *right)
{
	const struct bt_symbol *a = left, *b = right;

	return bt_compare(a->start, b->start);
}

/* Those that the views show: without thunks and padding, and one of each reloaded function. */
static void choose_symbols(struct bt_usage *usage, const struct bt_profile *profile,
			   const char *module)
{
	struct bt_function *functions = bt_need(bt_functions_build(profile));
	struct bt_symbol *symbols = NULL;
	size_t nr = 0;

	bt_append(&symbols, &nr);
	for (const struct bt_function *f = functions; f < functions + profile->nr_symbols; f++) {
		if (f->shown_as == f && *f->name && !f->is_padding && !f->symbol->is_file &&
		    f->symbol->size && f->symbol->size <= MAX_FUNCTION_SIZE &&
		    !strcmp(f->module, module))
			*bt_append(&symbols, &nr) = *f->symbol;
	}
	kvfree(functions);
	qsort(symbols + 1, nr - 1, sizeof(*symbols), by_start);
	usage->symbols = symbols;
	usage->nr_symbols = nr;
	usage->strings = profile->strings;
}

static bool is_octal(char c)
{
	return c >= '0' && c <= '7';
}

/* Undoes the escapes of bt_function_show(), in place. */
static char *unescape(char *word)
{
	char *to = word;

	for (const char *c = word; *c; c++) {
		if (*c == '\\' && is_octal(c[1]) && is_octal(c[2]) && is_octal(c[3])) {
			*to++ = (c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0');
			c += 3;
		} else {
			*to++ = *c;
		}
	}
	*to = '\0';
	return word;
}

u32 bt_kernel_columns(const char *text)
{
	while (*text == '#' || *text == '\n') {
		text = strchrnul(text, '\n');
		text += !!*text;
	}
	return strspn(text, "01");
}

struct row {
	const char *name;
	char *bits;		/* '0' and '1' */
};

/* "BITS NAME" or "BITS NAME [MODULE]". */
static const char *parse_row(char *line, u32 nr_bits, struct row *row, const char **module)
{
	char *rest;

	if (!nr_bits || strspn(line, "01") != nr_bits || line[nr_bits] != ' ')
		return "expected as many bits as in the first row, and a name";
	row->bits = line;
	rest = line + nr_bits + 1;
	row->name = unescape(strsep(&rest, " "));
	*module = "";
	if (!rest)
		return NULL;
	if (*rest != '[' || rest[strlen(rest) - 1] != ']')
		return "expected a module in brackets after the name";
	rest[strlen(rest) - 1] = '\0';
	*module = unescape(rest + 1);
	return NULL;
}

static int by_name(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return strcmp(a->name, b->name);
}

/* The text cannot tell namesakes apart, so the first row of a name gets the bits of all. */
static size_t merge_namesakes(struct row *rows, size_t nr, u32 nr_bits)
{
	size_t kept = 0;

	qsort(rows, nr, sizeof(*rows), by_name);
	for (size_t i = 0; i < nr; i++) {
		if (!kept || by_name(&rows[kept - 1], &rows[i])) {
			rows[kept++] = rows[i];
			continue;
		}
		for (u32 bit = 0; bit < nr_bits; bit++)
			rows[kept - 1].bits[bit] |= rows[i].bits[bit];
	}
	return kept;
}

static void add_pieces(struct bt_usage *usage, struct row *rows, size_t nr)
{
	nr = merge_namesakes(rows, nr, usage->nr_intervals);
	for (u32 i = 1; i < usage->nr_symbols; i++) {
		const struct bt_symbol *symbol = &usage->symbols[i];
		const struct row key = { .name = usage->strings + symbol->name };
		const struct row *row = bsearch(&key, rows, nr, sizeof(*rows), by_name);
		struct bt_piece *piece;

		if (!row)
			continue;
		piece = bt_usage_add(usage, i, symbol->start, symbol->size);
		for (u32 bit = 0; bit < usage->nr_intervals; bit++)
			if (row->bits[bit] == '1')
				bt_bits_set(piece->bits, bit);
	}
}

const char *bt_kernel_usage(struct bt_usage *usage, const struct bt_profile *profile,
			    const char *module, char *text, unsigned int *line)
{
	const char *flaw = NULL, *its_module;
	struct row *rows = NULL, row;
	size_t nr = 0;

	choose_symbols(usage, profile, module);
	usage->nr_intervals = bt_kernel_columns(text);
	for (*line = 0; text && !flaw; ++*line) {
		char *next = strsep(&text, "\n");

		if (!*next || *next == '#')
			continue;
		flaw = parse_row(next, usage->nr_intervals, &row, &its_module);
		if (!flaw && !strcmp(its_module, module))
			*bt_append(&rows, &nr) = row;
	}
	if (!flaw && nr)
		add_pieces(usage, rows, nr);
	free(rows);
	return flaw;
}
