/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counts of any number of good and bad runs, side by side, under names that outlast a
 * reboot or a rebuild. Memory grows with the code that ran, and not with the runs.
 *
 * Items name each other by their index. Item 0 of each array stands for none.
 */
#ifndef BRTALLY_DIAGNOSE_CONTRAST_H
#define BRTALLY_DIAGNOSE_CONTRAST_H

#include "capture/capture.h"
#include "decode/tally.h"

enum bt_side { BT_GOOD, BT_BAD, BT_NR_SIDES };

/* One count, over all runs. */
struct bt_figure {
	struct {
		u64 sum, least, most;	/* of the runs in which it was not 0 */
		u32 runs;
	} of[BT_NR_SIDES];
	s64 pending;			/* of the run that is being added */
};

/* One build of the kernel, a module or a file of user code. */
struct bt_build {
	enum bt_object_kind kind;
	char *name;			/* "" for the kernel */
	char *id;			/* "" if it is not known */
};

/* A function of the source: its clones and namesakes, in all builds. */
struct bt_family {
	char *name, *module;
	bool is_file;			/* user code without symbols */
	u32 bodies;			/* a list */
	u32 callers;			/* a list of the arcs from other families */
	struct bt_figure calls, instructions;
};

/* Code in which an offset has one meaning. All but the links is from its latest run. */
struct bt_body {
	u32 family, next;
	u32 build;
	char *name;
	struct bt_symbol symbol;	/* the kernel's start is counted from _text */
	u64 shape;
	bool has_namesake;
	bool ran[BT_NR_SIDES];
};

/* A branch of any kind. */
struct bt_site {
	u32 body;
	u32 arcs;			/* a list */
	u64 offset;
	struct bt_figure reached;
};

/* A way that a branch went. */
struct bt_arc {
	u32 site, next, next_caller;
	u32 to_body;			/* 0 for a return */
	u64 to_offset;
	enum bt_kind kind;		/* BT_TAKEN, BT_NOT_TAKEN, BT_JUMP or BT_CALL */
	bool traps;			/* it leads straight to a WARN() or BUG() */
	struct bt_figure went;
};

/* These families and bodies come first. Each has one site, from which all its calls are. */
enum {
	BT_NOWHERE = 1,			/* interrupts, traps, and callers that are not known */
	BT_OURSELVES,			/* the module brtally */
	BT_FIRST_FUNCTION,
};

struct bt_contrast {
	u32 nr_runs[BT_NR_SIDES];
	u64 loss[BT_NR_LOSSES];
	struct bt_build *builds;
	struct bt_family *families;
	struct bt_body *bodies;
	struct bt_site *sites;
	struct bt_arc *arcs;
	size_t nr_builds, nr_families, nr_bodies, nr_sites, nr_arcs;
	struct bt_tally index;
};

void bt_contrast_init(struct bt_contrast *contrast);
void bt_contrast_free(struct bt_contrast *contrast);

/* @capture is not needed afterwards. */
void bt_contrast_add(struct bt_contrast *contrast, enum bt_side side,
		     const struct bt_capture *capture);

/* Puts @body's symbol as @capture has it into @symbol; false if that is of another build. */
bool bt_body_place(const struct bt_contrast *contrast, const struct bt_body *body,
		   const struct bt_capture *capture, struct bt_symbol *symbol);

/* From -1 to 1: the share of @side's runs that had @figure, less that of the other side's. */
static inline double bt_lean(const struct bt_contrast *contrast, const struct bt_figure *figure,
			     enum bt_side side)
{
	return (double)figure->of[side].runs / contrast->nr_runs[side] -
	       (double)figure->of[!side].runs / contrast->nr_runs[!side];
}

static inline int bt_compare_reals(double a, double b)
{
	return (a > b) - (a < b);
}

static inline bool bt_arc_is_conditional(const struct bt_arc *arc)
{
	return arc->kind == BT_TAKEN || arc->kind == BT_NOT_TAKEN;
}

/* For walking a list: NULL at its end. */
static inline const struct bt_arc *bt_arc_at(const struct bt_contrast *contrast, u32 number)
{
	return number ? &contrast->arcs[number] : NULL;
}

#endif
