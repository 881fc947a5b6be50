// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include <stdlib.h>

#include "lib/program.h"
#include "partings.h"
#include "suspects.h"

/* The most that the odds may be that any way at all does as well by chance. */
#define SIGNIFICANCE	0.05

enum section { CAUSES, CHECKS, EFFECTS, BACKGROUND, CHANCE };

static const char *const titles[] = {
	[CHECKS] = "these lead straight to a report or a message",
	[EFFECTS] = BT_TITLE_EFFECTS,
	[BACKGROUND] = BT_TITLE_BACKGROUND,
	[CHANCE] = "these may be chance; more runs would tell",
};

struct row {
	enum section section;
	const struct bt_parting *parting;
};

struct odds {
	u32 nr_bad, nr_runs;
	/* By the number of runs that went a way. */
	struct {
		u32 nr_ways;
		double best;		/* the lowest odds that such a way can have */
	} *of;
};

static double log_choose(u32 n, u32 k)
{
	return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

/* Fisher's exact test: the odds that @nr_bad or more of @nr runs that are drawn at random fail. */
static double odds_of(const struct odds *odds, u32 nr_bad, u32 nr)
{
	double sum = 0;

	for (u32 bad = nr_bad; bad <= min(nr, odds->nr_bad); bad++)
		sum += exp(log_choose(odds->nr_bad, bad) - log_choose(odds->nr_runs, nr) +
			   log_choose(odds->nr_runs - odds->nr_bad, nr - bad));
	return sum;
}

static u32 runs_with(const struct bt_figure *figure)
{
	return figure->of[BT_GOOD].runs + figure->of[BT_BAD].runs;
}

static void prepare_odds(struct odds *odds, const struct bt_contrast *contrast)
{
	odds->nr_bad = contrast->nr_runs[BT_BAD];
	odds->nr_runs = contrast->nr_runs[BT_GOOD] + odds->nr_bad;
	odds->of = bt_need(calloc(odds->nr_runs + 1, sizeof(*odds->of)));
	for (size_t i = 1; i < contrast->nr_arcs; i++)
		if (bt_arc_is_conditional(&contrast->arcs[i]))
			odds->of[runs_with(&contrast->arcs[i].went)].nr_ways +=
				bt_is_shared(contrast, &contrast->arcs[i]);
	for (u32 nr = 0; nr <= odds->nr_runs; nr++)
		odds->of[nr].best = odds_of(odds, min(nr, odds->nr_bad), nr);
}

/* Thousands of ways are tried, but only those count that could have done as well. */
static bool may_be_chance(const struct odds *odds, const struct bt_arc *arc)
{
	double own = odds_of(odds, arc->went.of[BT_BAD].runs, runs_with(&arc->went));
	u64 nr_rivals = 0;

	for (u32 nr = 0; own <= SIGNIFICANCE && nr <= odds->nr_runs; nr++)
		if (odds->of[nr].best <= own)
			nr_rivals += odds->of[nr].nr_ways;
	return own * max(nr_rivals, 1ULL) > SIGNIFICANCE;
}

/* Going that way must tell more of the outcome than reaching the branch does. */
static bool is_suspect(const struct bt_contrast *contrast, const struct bt_arc *arc)
{
	const struct bt_figure *reached = &contrast->sites[arc->site].reached;

	return bt_is_shared(contrast, arc) && bt_lean(contrast, &arc->went, BT_BAD) > 0 &&
	       (u64)arc->went.of[BT_BAD].runs * runs_with(reached) >
	       (u64)reached->of[BT_BAD].runs * runs_with(&arc->went);
}

static enum section role_of(const struct bt_parting *parting)
{
	if (parting->is_background)
		return BACKGROUND;
	if (parting->reports && !parting->has_odd_caller)
		return CHECKS;
	return parting->has_odd_caller || parting->follows ? EFFECTS : CAUSES;
}

static int by_suspicion(const void *left, const void *right, void *contrast)
{
	const struct row *x = left, *y = right;
	const struct bt_parting *a = x->parting, *b = y->parting;

	return bt_compare(x->section, y->section) ?:
	       bt_compare(a->is_background, b->is_background) ?:
	       bt_compare_reals(b->lean, a->lean) ?: bt_compare(role_of(a), role_of(b)) ?:
	       bt_compare(a->follows, b->follows) ?: bt_compare_reals(b->share, a->share) ?:
	       bt_compare(b->sway, a->sway) ?: bt_arc_compare(contrast, a->arc, b->arc);
}

static void show_row(struct bt_table *table, const struct bt_parting *parting)
{
	const struct bt_figure *went = &parting->arc->went;
	const u32 *nr_runs = table->contrast->nr_runs;

	seq_printf(table->m, "%.2f %u/%u %u/%u ", parting->lean, went->of[BT_BAD].runs,
		   nr_runs[BT_BAD], went->of[BT_GOOD].runs, nr_runs[BT_GOOD]);
	bt_table_way(table, parting->arc);
}

void bt_suspects_show(struct bt_table *table)
{
	const struct bt_contrast *contrast = table->contrast;
	struct bt_partings partings = {};
	struct odds odds;
	struct row *rows;

	for (size_t i = 1; i < contrast->nr_arcs; i++)
		if (is_suspect(contrast, &contrast->arcs[i]))
			bt_partings_add(&partings, contrast, &contrast->arcs[i], BT_BAD);
	bt_partings_explain(&partings, contrast);
	prepare_odds(&odds, contrast);
	rows = bt_need(calloc(partings.nr + 1, sizeof(*rows)));
	for (size_t i = 0; i < partings.nr; i++) {
		const struct bt_parting *parting = &partings.of[i];

		rows[i].section = may_be_chance(&odds, parting->arc) ? CHANCE : role_of(parting);
		rows[i].parting = parting;
	}
	qsort_r(rows, partings.nr, sizeof(*rows), by_suspicion, (void *)contrast);

	seq_puts(table->m, partings.nr ? "# SCORE FAILED PASSED WAY SITE\n" :
					 "# no branch tells the failed runs from the others\n");
	for (size_t i = 0; i < partings.nr; i++)
		if (bt_table_row(table, titles[rows[i].section]))
			show_row(table, rows[i].parting);
	bt_table_end(table);
	free(rows);
	free(odds.of);
	free(partings.of);
}
