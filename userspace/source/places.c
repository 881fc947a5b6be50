// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <stdlib.h>

#include "bisect.h"
#include "lib/program.h"
#include "places.h"
#include "view/function.h"

/* Of entries within entries. What lies deeper is taken for part of its parent. */
#define MAX_DEPTH	512
#define CACHE_BITS	10

struct unit {
	Dwarf_Die die;
	Dwarf_Die tree;		/* another one with -gsplit-dwarf */
	bool is_read;
	struct bt_stretch *stretches;
	size_t nr_stretches;
	struct bt_statement *statements;
	size_t nr_statements;
};

struct range {
	u64 start, end;
	size_t owner;		/* the number of a unit or a routine */
};

struct ranges {
	struct range *of;
	size_t nr;
};

struct bt_places {
	struct bt_texts *texts;
	struct unit *units;
	size_t nr_units;
	struct ranges ranges;
	struct bt_routine **routines;
	size_t nr_routines;
};

/* For the time that one unit is read. */
struct reader {
	struct bt_places *places;
	struct unit *unit;
	const char *folder;
	struct {
		const char *name;
		struct bt_text *text;
	} cache[1 << CACHE_BITS];

	struct ranges ranges;	/* of routines */
	size_t nr_begun;
	size_t *open;		/* those that have begun, less some that have ended */
	size_t nr_open;
};

/* Linkers move the code that they discard to address 0. */
static void add_ranges(struct ranges *ranges, Dwarf_Die *die, size_t owner)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start && start < end)
			*bt_append(&ranges->of, &ranges->nr) = (struct range){ start, end, owner };
}

/* A routine has a higher number than the one that it is inlined into. */
static int by_start(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return bt_compare(a->start, b->start) ?: bt_compare(a->owner, b->owner);
}

static void sort_ranges(struct ranges *ranges)
{
	bt_sort(ranges->of, ranges->nr, by_start);
}

/* Clang writes no .debug_aranges, which libdw's own lookup needs. */
struct bt_places *bt_places_open(Dwarf *dwarf, struct bt_texts *texts)
{
	struct bt_places *places = bt_need(calloc(1, sizeof(*places)));
	Dwarf_Die die, split;
	Dwarf_CU *cu = NULL;
	u8 type;

	places->texts = texts;
	while (!dwarf_get_units(dwarf, cu, &cu, NULL, &type, &die, &split)) {
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		add_ranges(&places->ranges, &die, places->nr_units);
		*bt_append(&places->units, &places->nr_units) =
			(struct unit){ die, type == DW_UT_skeleton && split.addr ? split : die };
	}
	sort_ranges(&places->ranges);
	return places;
}

void bt_places_close(struct bt_places *places)
{
	for (size_t i = 0; i < places->nr_routines; i++) {
		free(places->routines[i]->extents);
		free(places->routines[i]);
	}
	for (size_t i = 0; i < places->nr_units; i++) {
		free(places->units[i].stretches);
		free(places->units[i].statements);
	}
	free(places->routines);
	free(places->ranges.of);
	free(places->units);
	free(places);
}

static struct bt_text *text_of(struct reader *reader, const char *name)
{
	typeof(*reader->cache) *slot = &reader->cache[hash_64((uintptr_t)name, CACHE_BITS)];

	if (!name)
		return NULL;
	if (slot->name != name) {
		slot->name = name;
		slot->text = bt_texts_add(reader->places->texts, reader->folder, name);
	}
	return slot->text;
}

static u32 number_in(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) ? 0 : value;
}

/* dwarf_decl_file() takes DWARF 5's file 0 for none. */
static struct bt_text *file_in(struct reader *reader, Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return text_of(reader, dwarf_filesrc(files, index, NULL, NULL));
}

/* Returns the routine that the children of @die are in. */
static const struct bt_routine *add_routine(struct reader *reader, Dwarf_Die *die,
					    const struct bt_routine *caller)
{
	struct bt_places *places = reader->places;
	size_t first = reader->ranges.nr;
	struct bt_routine *routine;
	struct bt_place call = {};
	Dwarf_Addr entry;

	if (caller) {
		call.file = file_in(reader, die, DW_AT_call_file);
		call.line = number_in(die, DW_AT_call_line);
		call.routine = caller;
		if (!call.file || !call.line)
			return caller;
	}
	add_ranges(&reader->ranges, die, places->nr_routines);
	if (reader->ranges.nr == first && !caller)
		return NULL;

	routine = bt_need(malloc(sizeof(*routine)));
	*routine = (struct bt_routine){
		.name = dwarf_diename(die) ?: "?",
		.file = file_in(reader, die, DW_AT_decl_file),
		.line = number_in(die, DW_AT_decl_line),
		.call = call,
		.entry = dwarf_entrypc(die, &entry) ? 0 : entry,
		.number = places->nr_routines,
	};
	for (size_t i = first; !caller && i < reader->ranges.nr; i++)
		*bt_append(&routine->extents, &routine->nr_extents) =
			(struct bt_extent){ reader->ranges.of[i].start, reader->ranges.of[i].end };
	*bt_append(&places->routines, &places->nr_routines) = routine;
	return routine;
}

static bool may_hold_code(struct reader *reader, int tag)
{
	int language;

	if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type)
		return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
		       tag == DW_TAG_module || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
	language = dwarf_srclang(&reader->unit->tree);
	return language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11;
}

static void read_children(struct reader *reader, Dwarf_Die *parent, const struct bt_routine *in,
			  unsigned int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DEPTH || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			read_children(reader, &die, add_routine(reader, &die, NULL), depth + 1);
		else if (tag == DW_TAG_inlined_subroutine && in)
			read_children(reader, &die, add_routine(reader, &die, in), depth + 1);
		else if (may_hold_code(reader, tag))
			read_children(reader, &die, in, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

/* The innermost routine at @address, which only grows. Lowers *@end to where that may change. */
static const struct bt_routine *routine_at(struct reader *reader, u64 address, u64 *end)
{
	const struct range *ranges = reader->ranges.of, *top;

	while (reader->nr_begun < reader->ranges.nr && ranges[reader->nr_begun].start <= address)
		reader->open[reader->nr_open++] = reader->nr_begun++;
	if (reader->nr_begun < reader->ranges.nr)
		*end = min(*end, ranges[reader->nr_begun].start);
	for (; reader->nr_open; reader->nr_open--) {
		top = &ranges[reader->open[reader->nr_open - 1]];
		if (top->end > address) {
			*end = min(*end, top->end);
			return reader->places->routines[top->owner];
		}
	}
	return NULL;
}

static void add_stretch(struct unit *unit, const struct bt_stretch *new)
{
	struct bt_stretch *last = unit->stretches ? &unit->stretches[unit->nr_stretches - 1] : NULL;

	if (last && last->end == new->start && last->place.file == new->place.file &&
	    last->place.line == new->place.line && last->place.routine == new->place.routine)
		last->end = new->end;
	else
		*bt_append(&unit->stretches, &unit->nr_stretches) = *new;
}

static void add_row(struct reader *reader, Dwarf_Line *row, Dwarf_Line *next)
{
	struct unit *unit = reader->unit;
	bool is_end, is_statement;
	struct bt_stretch stretch;
	Dwarf_Addr start, end;
	int line;

	if (dwarf_lineaddr(row, &start) || dwarf_lineaddr(next, &end) ||
	    dwarf_lineendsequence(row, &is_end) || is_end || dwarf_lineno(row, &line) || line <= 0)
		return;
	stretch.place.file = text_of(reader, dwarf_linesrc(row, NULL, NULL));
	stretch.place.line = line;
	if (!stretch.place.file)
		return;
	if (!dwarf_linebeginstatement(row, &is_statement) && is_statement)
		*bt_append(&unit->statements, &unit->nr_statements) =
			(struct bt_statement){ start, stretch.place.file, line };
	for (; start < end; start = stretch.end) {
		stretch.start = start;
		stretch.end = end;
		stretch.place.routine = routine_at(reader, start, &stretch.end);
		add_stretch(unit, &stretch);
	}
}

static void read_unit(struct bt_places *places, struct unit *unit)
{
	struct reader reader = { places, unit };
	Dwarf_Attribute attribute;
	Dwarf_Lines *rows;
	size_t nr;

	unit->is_read = true;
	if (dwarf_getsrclines(&unit->die, &rows, &nr))
		return;
	reader.folder = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
	read_children(&reader, &unit->tree, NULL, 0);
	sort_ranges(&reader.ranges);
	reader.open = bt_need(calloc(reader.ranges.nr + 1, sizeof(*reader.open)));
	for (size_t i = 0; i + 1 < nr; i++)
		add_row(&reader, dwarf_onesrcline(rows, i), dwarf_onesrcline(rows, i + 1));
	free(reader.open);
	free(reader.ranges.of);
}

static const struct bt_stretch *find(struct bt_places *places, u64 start, u64 end, struct unit **in)
{
	const struct range *ranges = places->ranges.of;
	size_t at = bt_count_while(i, places->ranges.nr, ranges[i].start <= start);

	for (at -= !!at; at < places->ranges.nr && ranges[at].start < end; at++) {
		struct unit *unit = &places->units[ranges[at].owner];
		u64 from = max(start, ranges[at].start), to = min(end, ranges[at].end);
		size_t past;

		if (from >= to)
			continue;
		if (!unit->is_read)
			read_unit(places, unit);
		*in = unit;
		past = bt_count_while(i, unit->nr_stretches, unit->stretches[i].end <= from);
		if (past < unit->nr_stretches && unit->stretches[past].start < to)
			return &unit->stretches[past];
	}
	return NULL;
}

const struct bt_stretch *bt_places_find(struct bt_places *places, u64 start, u64 end)
{
	struct unit *unit;

	return find(places, start, end, &unit);
}

const struct bt_statement *bt_places_statements(struct bt_places *places, struct bt_extent extent,
						size_t *nr)
{
	const struct bt_statement *all;
	struct unit *unit;
	size_t first;

	*nr = 0;
	if (!find(places, extent.start, extent.end, &unit) || !unit->statements)
		return NULL;
	all = unit->statements;
	first = bt_count_while(i, unit->nr_statements, all[i].address < extent.start);
	*nr = bt_count_while(i, unit->nr_statements - first, all[first + i].address < extent.end);
	return all + first;
}
