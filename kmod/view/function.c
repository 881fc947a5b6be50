// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "function.h"

/* Decoders mark the indirect-branch thunks too, by shape, as some have no name. */
bool bt_is_thunk(const char *name, const char *module)
{
	return !*module &&
	       (str_has_prefix(name, "__x86_indirect_") || strstr(name, "_return_thunk") ||
		!strcmp(name, "srso_safe_ret") || !strcmp(name, "srso_alias_safe_ret"));
}

static bool is_thunk(const struct bt_function *function)
{
	return !function->symbol->is_file && bt_is_thunk(function->name, function->module);
}

/* This is the same at each load, and tells static namesakes apart. */
static u64 page_offset_of(const struct bt_symbol *symbol)
{
	return symbol->is_file ? 0 : symbol->start % SZ_4K;
}

static int compare_functions(const void *left, const void *right)
{
	const struct bt_function *a = *(struct bt_function *const *)left;
	const struct bt_function *b = *(struct bt_function *const *)right;

	return strcmp(a->name, b->name) ?: strcmp(a->module, b->module) ?:
	       bt_compare(a->symbol->size, b->symbol->size) ?:
	       bt_compare(page_offset_of(a->symbol), page_offset_of(b->symbol));
}

static int rank_and_merge(struct bt_function *functions, u32 nr)
{
	struct bt_function **order = kvmalloc_array(nr, sizeof(*order), GFP_KERNEL);
	u32 i;

	if (!order)
		return -ENOMEM;
	for (i = 0; i < nr; i++)
		order[i] = &functions[i];
	sort(order, nr, sizeof(*order), compare_functions, NULL);

	for (i = 0; i < nr; i++) {
		struct bt_function *function = order[i];

		function->rank = i;
		if (i && !compare_functions(&order[i - 1], &order[i]))
			function->shown_as = order[i - 1]->shown_as;
		else if (!is_thunk(function) && strcmp(function->module, "brtally"))
			function->shown_as = function;
	}
	kvfree(order);
	return 0;
}

struct bt_function *bt_functions_build(const struct bt_profile *profile)
{
	struct bt_function *functions, *function;
	u32 i;

	functions = kvcalloc(profile->nr_symbols, sizeof(*functions), GFP_KERNEL);
	if (!functions)
		return NULL;
	for (i = 0; i < profile->nr_symbols; i++) {
		function = &functions[i];
		function->symbol = &profile->symbols[i];
		function->name = profile->strings + function->symbol->name;
		function->module = profile->strings + function->symbol->module;
		function->is_padding = bt_padding_prefix(function->name);
		/* A call out of a filter ends here, so the function itself may have no symbol. */
		if (!function->symbol->next)
			function->name += bt_padding_prefix(function->name);
	}
	if (rank_and_merge(functions, profile->nr_symbols)) {
		kvfree(functions);
		return NULL;
	}
	for (function = functions; function < functions + profile->nr_symbols; function++)
		if (function->is_padding && function->symbol->next)
			function->shown_as = functions[function->symbol->next].shown_as;
	return functions;
}

/* A module can put any bytes in its names; they must not make columns or lines. */
static void show_name(struct seq_file *m, const char *name)
{
	seq_escape_str(m, name, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

static void show_module(struct seq_file *m, const struct bt_function *function)
{
	if (!*function->module)
		return;
	seq_puts(m, " [");
	show_name(m, function->module);
	seq_putc(m, ']');
}

void bt_function_show(struct seq_file *m, const struct bt_function *function)
{
	show_name(m, *function->name ? function->name : "?");
	show_module(m, function);
}

void bt_site_show(struct seq_file *m, const struct bt_function *function, u64 offset)
{
	if (*function->name) {
		show_name(m, function->name);
		seq_printf(m, "+0x%llx", offset);
		if (!function->symbol->is_file)
			seq_printf(m, "/0x%x", function->symbol->size);
		show_module(m, function);
	} else if (offset) {
		seq_printf(m, "0x%llx", offset);
	} else {
		seq_putc(m, '?');
	}
}
