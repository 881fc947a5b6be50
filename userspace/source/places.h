/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF, as a map from addresses to lines. Each compilation unit is read when it is needed. */
#ifndef BRTALLY_SOURCE_PLACES_H
#define BRTALLY_SOURCE_PLACES_H

#include <elfutils/libdw.h>

#include "text.h"

struct bt_extent {
	u64 start, end;
};

/* A line of source, in one copy of its function. */
struct bt_place {
	struct bt_text *file;
	u32 line;
	const struct bt_routine *routine;	/* NULL in assembly code */
};

/* One copy of a function, inlined or not. */
struct bt_routine {
	const char *name;		/* never NULL; it may hold any bytes */
	struct bt_text *file;		/* of its definition, or NULL */
	u32 line;
	struct bt_place call;		/* all is set if it is inlined, and else nothing */
	u64 entry;
	size_t number;			/* from 0; those of a binary differ */
	struct bt_extent *extents;	/* only if it is not inlined */
	size_t nr_extents;
};

/* The line that @place was inlined into, or NULL. */
static inline const struct bt_place *bt_place_caller(const struct bt_place *place)
{
	return place->routine && place->routine->call.routine ? &place->routine->call : NULL;
}

/* The end of that chain. */
static inline const struct bt_place *bt_place_outermost(const struct bt_place *place)
{
	while (bt_place_caller(place))
		place = bt_place_caller(place);
	return place;
}

/* Code that is all of one place. */
struct bt_stretch {
	u64 start, end;
	struct bt_place place;
};

/* Where a statement begins. It may have no code there, nor anywhere. */
struct bt_statement {
	u64 address;
	const struct bt_text *file;
	u32 line;
};

struct bt_places;

/* Damaged DWARF gives fewer places. Both arguments must outlive the result. */
struct bt_places *bt_places_open(Dwarf *dwarf, struct bt_texts *texts);
void bt_places_close(struct bt_places *places);

/* The first stretch that has code from @start on and before @end, or NULL. */
const struct bt_stretch *bt_places_find(struct bt_places *places, u64 start, u64 end);

/* The *@nr statements within one function's @extent, by address. */
const struct bt_statement *bt_places_statements(struct bt_places *places, struct bt_extent extent,
						size_t *nr);

#endif
