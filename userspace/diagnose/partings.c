// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>

#include "callers.h"
#include "lib/program.h"
#include "partings.h"
#include "source/bisect.h"
#include "view/function.h"

/* How far the flow is followed from one parting in search of others. */
#define MAX_STEPS	256
/* With fewer runs, a way that is rare at its branch is likely to be chance. */
#define MANY_RUNS	3

/* A site, in the order of the code. */
struct stop {
	u32 body, site;
	u64 offset;
	bool is_swayed;
	const struct bt_parting *visitor;
};

struct explainer {
	const struct bt_contrast *contrast;
	struct bt_standing *standings;
	struct stop *stops;
	size_t nr_stops;
	struct bt_parting **by_arc;
	struct stop **stack;
	size_t depth;

	/* The one whose flow is being followed. */
	struct bt_parting *origin;
	int steps_left;
};

bool bt_is_shared(const struct bt_contrast *contrast, const struct bt_arc *arc)
{
	const struct bt_site *site = &contrast->sites[arc->site];

	return site->body >= BT_FIRST_FUNCTION && site->reached.of[BT_GOOD].runs &&
	       site->reached.of[BT_BAD].runs;
}

const struct bt_arc *bt_other_way(const struct bt_contrast *contrast, const struct bt_arc *arc)
{
	const struct bt_arc *other = bt_arc_at(contrast, contrast->sites[arc->site].arcs);

	if (!bt_arc_is_conditional(arc))
		return NULL;
	return other == arc ? bt_arc_at(contrast, arc->next) : other;
}

void bt_partings_add(struct bt_partings *partings, const struct bt_contrast *contrast,
		     const struct bt_arc *arc, enum bt_side side)
{
	*bt_append(&partings->of, &partings->nr) = (struct bt_parting){
		.arc = arc,
		.side = side,
		.lean = bt_lean(contrast, &arc->went, side),
		.share = (double)arc->went.of[side].sum /
			 contrast->sites[arc->site].reached.of[side].sum,
	};
}

static int by_place(const void *left, const void *right)
{
	const struct stop *a = left, *b = right;

	return bt_compare(a->body, b->body) ?: bt_compare(a->offset, b->offset);
}

/* The first branch that ran from @offset on, or NULL. */
static struct stop *stop_at(const struct explainer *e, u32 body, u64 offset)
{
	const struct stop key = { .body = body, .offset = offset };
	size_t before = bt_count_while(i, e->nr_stops, by_place(&e->stops[i], &key) < 0);

	return body >= BT_FIRST_FUNCTION && before < e->nr_stops && e->stops[before].body == body ?
	       &e->stops[before] : NULL;
}

static struct stop *stop_after(const struct explainer *e, const struct bt_arc *call)
{
	const struct bt_site *site = &e->contrast->sites[call->site];

	return stop_at(e, site->body, site->offset + 1);
}

static const struct bt_arc *first_arc(const struct explainer *e, const struct stop *stop)
{
	return bt_arc_at(e->contrast, e->contrast->sites[stop->site].arcs);
}

static u32 family_from(const struct explainer *e, const struct bt_arc *arc)
{
	return e->contrast->bodies[e->contrast->sites[arc->site].body].family;
}

static u32 family_to(const struct explainer *e, const struct bt_arc *arc)
{
	return e->contrast->bodies[arc->to_body].family;
}

/* Whether only the runs that part as @parting does get to @stop. */
static bool is_beyond(const struct explainer *e, const struct stop *stop,
		      const struct bt_parting *parting, enum bt_side side)
{
	return bt_lean(e->contrast, &e->contrast->sites[stop->site].reached, side) >= parting->lean;
}

static void sway_stop(struct explainer *e, struct stop *stop, struct bt_parting *parting,
		      enum bt_side side)
{
	if (!stop || stop->is_swayed || !is_beyond(e, stop, parting, side))
		return;
	stop->is_swayed = true;
	e->stack[e->depth++] = stop;
	parting->sway++;
}

static void sway_arc(struct explainer *e, const struct bt_arc *arc, struct bt_parting *parting,
		     enum bt_side side)
{
	if (side == BT_BAD && (arc->traps || e->standings[family_to(e, arc)].reports))
		parting->reports = true;
	sway_stop(e, stop_at(e, arc->to_body, arc->to_offset), parting, side);
	if (arc->kind == BT_CALL)
		sway_stop(e, stop_after(e, arc), parting, side);
}

/* Each branch counts for the first parting that leads to it. */
static void measure_sway(struct explainer *e, struct bt_parting *parting, const struct bt_arc *way,
			 enum bt_side side)
{
	sway_arc(e, way, parting, side);
	while (e->depth) {
		const struct bt_arc *arc = first_arc(e, e->stack[--e->depth]);

		for (; arc; arc = bt_arc_at(e->contrast, arc->next))
			if (arc->went.of[side].runs)
				sway_arc(e, arc, parting, side);
	}
}

static void measure(struct explainer *e, struct bt_parting *parting)
{
	const struct bt_standing *standing = &e->standings[family_from(e, parting->arc)];
	const struct bt_arc *other = bt_other_way(e->contrast, parting->arc);

	/* So is the call through a pointer that only starts such work. */
	parting->is_background = standing->is_background ||
				 (parting->arc->kind == BT_CALL &&
				  e->standings[family_to(e, parting->arc)].is_background);
	parting->has_odd_caller = standing->lean[parting->side] >= parting->lean;
	measure_sway(e, parting, parting->arc, parting->side);
	/* A check that fails matters mostly for the work that it prevents. */
	if (other && bt_lean(e->contrast, &other->went, !parting->side) >= parting->lean)
		measure_sway(e, parting, other, !parting->side);
}

static void visit(struct explainer *e, struct stop *stop, bool has_returned);

static void return_from(struct explainer *e, u32 family)
{
	const struct bt_arc *arc = bt_arc_at(e->contrast, e->contrast->families[family].callers);

	for (; arc && e->steps_left-- > 0; arc = bt_arc_at(e->contrast, arc->next_caller)) {
		if (!arc->went.of[e->origin->side].runs)
			continue;
		if (arc->kind == BT_CALL)
			visit(e, stop_after(e, arc), true);
		else if (family_from(e, arc) >= BT_FIRST_FUNCTION)
			return_from(e, family_from(e, arc));
	}
}

/* It steps over calls, so a tail call is a return. */
static void follow(struct explainer *e, const struct bt_arc *arc, bool has_returned)
{
	if (arc->kind == BT_CALL)
		visit(e, stop_after(e, arc), has_returned);
	else if (family_to(e, arc) != family_from(e, arc))
		return_from(e, family_from(e, arc));
	else
		visit(e, stop_at(e, arc->to_body, arc->to_offset), has_returned);
}

static void meet(struct explainer *e, struct bt_parting *other)
{
	struct bt_parting *origin = e->origin;

	if (other == origin || origin->lean < other->lean ||
	    (e->contrast->nr_runs[origin->side] < MANY_RUNS && 2 * origin->share < other->share))
		return;
	other->follows = true;
	origin->sway = max(origin->sway, other->sway);
	follow(e, other->arc, false);
}

/*
 * The flow is followed for as long as the counts leave no doubt of it. In a caller, only
 * the first condition is taken to depend on what was returned.
 */
static void visit(struct explainer *e, struct stop *stop, bool has_returned)
{
	const struct bt_contrast *contrast = e->contrast;
	enum bt_side side = e->origin->side;
	bool is_conditional = false;
	unsigned int nr_ways = 0;
	const struct bt_arc *arc;

	if (!stop || stop->visitor == e->origin)
		return;
	stop->visitor = e->origin;
	for (arc = first_arc(e, stop); arc; arc = bt_arc_at(contrast, arc->next)) {
		if (e->steps_left-- <= 0)
			return;
		if (!arc->went.of[side].runs)
			continue;
		if (e->by_arc[arc - contrast->arcs])
			meet(e, e->by_arc[arc - contrast->arcs]);
		is_conditional = bt_arc_is_conditional(arc);
		nr_ways++;
	}
	if (is_conditional && !is_beyond(e, stop, e->origin, side) && (has_returned || nr_ways > 1))
		return;
	for (arc = first_arc(e, stop); arc; arc = bt_arc_at(contrast, arc->next))
		if (arc->went.of[side].runs && !e->by_arc[arc - contrast->arcs])
			follow(e, arc, has_returned);
}

static int by_strength(const void *left, const void *right)
{
	const struct bt_parting *a = left, *b = right;

	return bt_compare_reals(b->lean, a->lean) ?: bt_compare_reals(b->share, a->share) ?:
	       (a->arc > b->arc) - (a->arc < b->arc);
}

void bt_partings_explain(struct bt_partings *partings, const struct bt_contrast *contrast)
{
	struct explainer e = {
		.contrast = contrast,
		.standings = bt_callers_judge(contrast),
		.stops = bt_need(calloc(contrast->nr_sites, sizeof(*e.stops))),
		.nr_stops = contrast->nr_sites,
		.by_arc = bt_need(calloc(contrast->nr_arcs, sizeof(*e.by_arc))),
		.stack = bt_need(calloc(contrast->nr_sites, sizeof(*e.stack))),
	};

	for (size_t i = 0; i < e.nr_stops; i++)
		e.stops[i] = (struct stop){ contrast->sites[i].body, i, contrast->sites[i].offset };
	bt_sort(e.stops, e.nr_stops, by_place);
	bt_sort(partings->of, partings->nr, by_strength);
	for (size_t i = 0; i < partings->nr; i++) {
		e.by_arc[partings->of[i].arc - contrast->arcs] = &partings->of[i];
		measure(&e, &partings->of[i]);
	}
	for (size_t i = 0; i < partings->nr; i++) {
		e.origin = &partings->of[i];
		e.steps_left = MAX_STEPS;
		if (!e.origin->is_background && !e.origin->has_odd_caller && !e.origin->follows)
			follow(&e, e.origin->arc, false);
	}
	free(e.standings);
	free(e.stops);
	free(e.by_arc);
	free(e.stack);
}
