// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/program.h"
#include "table.h"
#include "view/verdict.h"

static void show_build(struct bt_table *table, const char *before, const struct bt_build *build,
		       const char *after)
{
	char *name = bt_tame(bt_format("%s", *build->name ? build->name : "the kernel"), "");

	seq_printf(table->m, "# %s %s: %s\n", before, name, after);
	free(name);
}

/* Each object is told of at its first build. */
static void tell_of_build(struct bt_table *table, const struct bt_build *build)
{
	const struct bt_contrast *contrast = table->contrast;
	bool lacks_id = false;
	size_t nr_ids = 0;

	for (const struct bt_build *other = contrast->builds + 1;
	     other < contrast->builds + contrast->nr_builds; other++) {
		if (strcmp(other->name, build->name))
			continue;
		if (other < build)
			return;
		lacks_id |= !*other->id;
		nr_ids += !!*other->id;
	}
	if (nr_ids > 1)
		show_build(table, "different builds of", build,
			   "branches are compared only in unchanged functions");
	/* The kernel names these itself, and the name of a BPF program holds its hash. */
	else if (lacks_id && *build->name != '[' && strcmp(build->name, "bpf") &&
		 !str_has_prefix(build->name, "__builtin__"))
		show_build(table, "no build ID for", build,
			   "functions of the same name, size and place are taken to be the same");
}

void bt_table_begin(struct bt_table *table)
{
	const struct bt_contrast *contrast = table->contrast;

	bt_verdict_show(table->m, contrast->loss);
	if (!bt_is_exact(contrast->loss))
		seq_puts(table->m, "# a way that seems not to have been gone may have been lost\n");
	for (size_t i = 1; i < contrast->nr_builds; i++)
		tell_of_build(table, &contrast->builds[i]);
}

void bt_table_end(struct bt_table *table)
{
	if (table->nr_rows > table->max_rows)
		seq_printf(table->m, "# and %llu more\n", table->nr_rows - table->max_rows);
	table->nr_rows = 0;
}

bool bt_table_row(struct bt_table *table, const char *title)
{
	if (title != table->title) {
		bt_table_end(table);
		if (title)
			seq_printf(table->m, "\n# %s\n", title);
	}
	table->title = title;
	return table->nr_rows++ < table->max_rows;
}

void bt_table_family(struct bt_table *table, const struct bt_family *family)
{
	bt_function_show(table->m, &(struct bt_function){ NULL, family->name, family->module });
}

static void show_way(struct bt_table *table, const struct bt_arc *arc)
{
	const struct bt_contrast *contrast = table->contrast;
	const struct bt_family *to = &contrast->families[contrast->bodies[arc->to_body].family];

	if (bt_arc_is_conditional(arc)) {
		seq_puts(table->m, arc->kind == BT_TAKEN ? "taken" : "not-taken");
		return;
	}
	seq_puts(table->m, "to:");
	bt_function_show(table->m, &(struct bt_function){ NULL, to->name, "" });
	if (arc->to_offset)
		seq_printf(table->m, "+0x%llx", arc->to_offset);
}

void bt_table_way(struct bt_table *table, const struct bt_arc *arc)
{
	const struct bt_contrast *contrast = table->contrast;
	const struct bt_site *site = &contrast->sites[arc->site];
	const struct bt_body *body = &contrast->bodies[site->body];
	struct bt_symbol symbol;
	const struct bt_function function = {
		&symbol, body->name, contrast->families[body->family].module
	};
	const struct bt_place *place = NULL;
	const char *text;

	if (bt_body_place(contrast, body, table->capture, &symbol))
		place = bt_lines_find(table->lines, &function, site->offset);
	show_way(table, arc);
	seq_putc(table->m, ' ');
	bt_site_show(table->m, &function, site->offset);
	if (place) {
		seq_puts(table->m, "  # ");
		bt_place_show(table->m, place);
		text = bt_lines_text(table->lines, bt_place_outermost(place));
		if (text)
			seq_printf(table->m, ": %s", text + strspn(text, " \t"));
	}
	seq_putc(table->m, '\n');
}

int bt_arc_compare(const struct bt_contrast *contrast, const struct bt_arc *a,
		   const struct bt_arc *b)
{
	const struct bt_site *x = &contrast->sites[a->site], *y = &contrast->sites[b->site];

	return strcmp(contrast->bodies[x->body].name, contrast->bodies[y->body].name) ?:
	       bt_compare(x->offset, y->offset) ?: bt_compare(a->kind, b->kind) ?:
	       (a > b) - (a < b);
}
