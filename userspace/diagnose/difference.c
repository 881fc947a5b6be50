// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include <stdlib.h>

#include "difference.h"
#include "lib/program.h"
#include "partings.h"

enum section { CAUSES, EFFECTS, BACKGROUND, BRANCHES, FUNCTIONS };

static const char *const titles[] = {
	[EFFECTS] = BT_TITLE_EFFECTS,
	[BACKGROUND] = BT_TITLE_BACKGROUND,
	[BRANCHES] = "the largest changes of branches: GOOD BAD WAY SITE",
	[FUNCTIONS] = "of functions: GOOD_CALLS BAD_CALLS GOOD_INSTRUCTIONS BAD_INSTRUCTIONS NAME",
};

struct row {
	enum section section;
	double weight;
	union {
		const struct bt_arc *arc;
		const struct bt_family *family;
	};
};

struct rows {
	const struct bt_contrast *contrast;
	struct row *of;
	size_t nr;
	size_t nr_unsteady;
};

static bool is_only_on(const struct bt_contrast *contrast, const struct bt_arc *arc,
		       enum bt_side side)
{
	return arc->went.of[side].runs == contrast->nr_runs[side] && !arc->went.of[!side].runs;
}

/* A condition that flipped is one row, which has its bad way. */
static bool has_flipped(const struct bt_contrast *contrast, const struct bt_arc *good_way)
{
	const struct bt_arc *other = bt_other_way(contrast, good_way);

	return other && is_only_on(contrast, other, BT_BAD);
}

/* One of a hundred calls that goes another way is more likely chance than one of one. */
static struct row row_of(const struct bt_parting *parting)
{
	return (struct row){
		.section = parting->is_background ? BACKGROUND :
			   parting->has_odd_caller || parting->follows ? EFFECTS : CAUSES,
		.weight = parting->share * log(2 + parting->sway),
		.arc = parting->arc,
	};
}

static void add_partings(struct rows *rows)
{
	const struct bt_contrast *contrast = rows->contrast;
	struct bt_partings partings = {};

	for (size_t i = 1; i < contrast->nr_arcs; i++) {
		const struct bt_arc *arc = &contrast->arcs[i];
		enum bt_side side = arc->went.of[BT_BAD].runs ? BT_BAD : BT_GOOD;

		if (!bt_is_shared(contrast, arc) || arc->went.of[!side].runs)
			continue;
		if (!is_only_on(contrast, arc, side))
			rows->nr_unsteady++;
		else if (side == BT_BAD || !has_flipped(contrast, arc))
			bt_partings_add(&partings, contrast, arc, side);
	}
	bt_partings_explain(&partings, contrast);
	for (size_t i = 0; i < partings.nr; i++)
		*bt_append(&rows->of, &rows->nr) = row_of(&partings.of[i]);
	free(partings.of);
}

static u64 mean_of(const struct bt_contrast *contrast, const struct bt_figure *figure,
		   enum bt_side side)
{
	return DIV_ROUND_UP(figure->of[side].sum, contrast->nr_runs[side]);
}

/* How far the runs of one side are above all runs of the other; 0 if they overlap. */
static u64 gap_of(const struct bt_contrast *contrast, const struct bt_figure *figure)
{
	for (enum bt_side side = BT_GOOD; side < BT_NR_SIDES; side++)
		if (figure->of[side].runs == contrast->nr_runs[side] &&
		    figure->of[side].least > figure->of[!side].most)
			return figure->of[side].least - figure->of[!side].most;
	return 0;
}

static void add_changes(struct rows *rows)
{
	const struct bt_contrast *contrast = rows->contrast;

	for (size_t i = 1; i < contrast->nr_arcs; i++) {
		const struct bt_arc *arc = &contrast->arcs[i];
		u64 gap = gap_of(contrast, &arc->went);

		if (gap && bt_arc_is_conditional(arc) && bt_is_shared(contrast, arc) &&
		    arc->went.of[BT_GOOD].runs && arc->went.of[BT_BAD].runs)
			*bt_append(&rows->of, &rows->nr) = (struct row){ BRANCHES, gap, { arc } };
	}
	for (size_t i = 1; i < contrast->nr_families; i++) {
		const struct bt_family *family = &contrast->families[i];
		u64 gap = gap_of(contrast, &family->instructions) ?:
			  gap_of(contrast, &family->calls);

		if (gap)
			*bt_append(&rows->of, &rows->nr) =
				(struct row){ FUNCTIONS, gap, { .family = family } };
	}
}

static int by_weight(const void *left, const void *right, void *contrast)
{
	const struct row *a = left, *b = right;
	int order = bt_compare(a->section, b->section) ?: bt_compare_reals(b->weight, a->weight);

	if (order || a->section != FUNCTIONS)
		return order ?: !a->arc->went.of[BT_BAD].runs - !b->arc->went.of[BT_BAD].runs ?:
		       bt_arc_compare(contrast, a->arc, b->arc);
	return strcmp(a->family->name, b->family->name) ?:
	       strcmp(a->family->module, b->family->module);
}

static void show_arc(struct bt_table *table, const struct bt_arc *arc)
{
	const struct bt_contrast *contrast = table->contrast;

	for (enum bt_side side = BT_GOOD; side < BT_NR_SIDES; side++)
		seq_printf(table->m, "%llu/%llu ", mean_of(contrast, &arc->went, side),
			   mean_of(contrast, &contrast->sites[arc->site].reached, side));
	bt_table_way(table, arc);
}

/* Whether each side ran code of it that the other's build lacks, or may lack. */
static bool has_changed(const struct bt_contrast *contrast, const struct bt_family *family)
{
	u32 builds[BT_NR_SIDES] = {};

	for (u32 i = family->bodies; i; i = contrast->bodies[i].next) {
		const struct bt_body *body = &contrast->bodies[i];

		if (body->ran[BT_GOOD] != body->ran[BT_BAD])
			builds[body->ran[BT_BAD]] = body->build;
	}
	return builds[BT_GOOD] && builds[BT_BAD] && builds[BT_GOOD] != builds[BT_BAD];
}

static void show_family(struct bt_table *table, const struct bt_family *family)
{
	const struct bt_contrast *contrast = table->contrast;

	seq_printf(table->m, "%llu %llu %llu %llu ", mean_of(contrast, &family->calls, BT_GOOD),
		   mean_of(contrast, &family->calls, BT_BAD),
		   mean_of(contrast, &family->instructions, BT_GOOD),
		   mean_of(contrast, &family->instructions, BT_BAD));
	bt_table_family(table, family);
	seq_puts(table->m, has_changed(contrast, family) ? "  # rebuilt\n" : "\n");
}

void bt_difference_show(struct bt_table *table)
{
	struct rows rows = { table->contrast };

	add_partings(&rows);
	add_changes(&rows);
	if (rows.nr)
		qsort_r(rows.of, rows.nr, sizeof(*rows.of), by_weight, (void *)table->contrast);
	seq_puts(table->m, rows.nr ? "# ways that only one side went: GOOD BAD WAY SITE\n" :
				     "# no difference\n");
	for (size_t i = 0; i < rows.nr; i++) {
		if (!bt_table_row(table, titles[rows.of[i].section]))
			continue;
		if (rows.of[i].section == FUNCTIONS)
			show_family(table, rows.of[i].family);
		else
			show_arc(table, rows.of[i].arc);
	}
	bt_table_end(table);
	if (rows.nr_unsteady)
		seq_printf(table->m, "\n# set aside: %zu ways that only some runs of one side went\n",
			   rows.nr_unsteady);
	free(rows.of);
}
