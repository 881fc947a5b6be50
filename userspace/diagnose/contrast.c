// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <stdlib.h>

#include "contrast.h"
#include "lib/counts.h"
#include "lib/hash.h"
#include "lib/program.h"
#include "lib/symbols.h"
#include "shape.h"
#include "source/split.h"
#include "view/named.h"

/* The kinds of keys in the index, beside those of arcs. */
enum { SITE_KEY = BT_RUN, FAMILY_KEY };

/* For the time that one capture is added. */
struct adder {
	struct bt_contrast *contrast;
	enum bt_side side;
	const struct bt_capture *capture;
	struct bt_profile profile;
	struct bt_view view;
	u32 *body_of;		/* by symbol */
	bool *has_namesake;	/* by rank */
	u32 latest_build;
};

/* The number that @key stands for. If it is new, that is @next. */
static u32 look_up(struct bt_contrast *contrast, struct bt_record key, u32 next)
{
	const struct bt_record *known = bt_tally_find(&contrast->index, &key);

	if (known)
		return known->count;
	key.count = next;
	bt_counts_add(&contrast->index, &key);
	return next;
}

static u32 new_family(struct bt_contrast *contrast, const char *name, size_t length,
		      const char *module)
{
	struct bt_family *family = bt_append(&contrast->families, &contrast->nr_families);

	family->name = bt_need(strndup(name, length));
	family->module = bt_need(strdup(module));
	return contrast->nr_families - 1;
}

static u32 new_body(struct bt_contrast *contrast, u32 family)
{
	struct bt_body *body = bt_append(&contrast->bodies, &contrast->nr_bodies);

	body->family = family;
	body->next = contrast->families[family].bodies;
	contrast->families[family].bodies = contrast->nr_bodies - 1;
	return contrast->nr_bodies - 1;
}

void bt_contrast_init(struct bt_contrast *contrast)
{
	*contrast = (struct bt_contrast){};
	bt_counts_init(&contrast->index);
	bt_append(&contrast->builds, &contrast->nr_builds);
	bt_append(&contrast->sites, &contrast->nr_sites);
	bt_append(&contrast->arcs, &contrast->nr_arcs);
	while (contrast->nr_bodies < BT_FIRST_FUNCTION)
		new_body(contrast, new_family(contrast, "", 0, ""));
}

void bt_contrast_free(struct bt_contrast *contrast)
{
	for (size_t i = 0; i < contrast->nr_builds; i++) {
		free(contrast->builds[i].name);
		free(contrast->builds[i].id);
	}
	for (size_t i = 0; i < contrast->nr_families; i++) {
		free(contrast->families[i].name);
		free(contrast->families[i].module);
	}
	for (size_t i = 0; i < contrast->nr_bodies; i++)
		free(contrast->bodies[i].name);
	free(contrast->builds);
	free(contrast->families);
	free(contrast->bodies);
	free(contrast->sites);
	free(contrast->arcs);
	bt_counts_free(&contrast->index);
}

/* The length of a function's name in the source. */
static size_t stem_of(const struct bt_function *function)
{
	static const char *const clones[] = {
		".isra", ".constprop", ".part", ".cold", ".llvm", ".lto_priv",
	};
	const char *name = function->name;

	for (const char *dot = name; !function->symbol->is_file && (dot = strchr(dot, '.')); dot++)
		for (size_t i = 0; dot != name && i < ARRAY_SIZE(clones); i++)
			if (str_has_prefix(dot, clones[i]))
				return dot - name;
	return strlen(name);
}

static u32 family_of(struct bt_contrast *contrast, const struct bt_function *function)
{
	size_t length = stem_of(function);
	struct bt_record key = {
		.from = bt_hash_bytes(BT_HASH_START, function->name, length),
		.to = bt_hash_bytes(BT_HASH_START, function->module, strlen(function->module)),
		.kind = FAMILY_KEY,
	};

	for (;; key.space++) {
		u32 number = look_up(contrast, key, contrast->nr_families);
		struct bt_family *family;

		if (number == contrast->nr_families)
			new_family(contrast, function->name, length, function->module);
		family = &contrast->families[number];
		if (!strncmp(family->name, function->name, length) && !family->name[length] &&
		    !strcmp(family->module, function->module)) {
			family->is_file = function->symbol->is_file;
			return number;
		}
	}
}

static const char *id_in(const struct bt_capture *capture, enum bt_object_kind kind,
			 const char *name)
{
	const struct bt_object *object = bt_capture_object(capture, kind, *name ? name : NULL);

	return object ? object->build_id : "";
}

static u64 text_in(const struct bt_capture *capture, enum bt_object_kind kind)
{
	const struct bt_object *kernel;

	kernel = kind == BT_OBJECT_KERNEL ? bt_capture_object(capture, kind, NULL) : NULL;
	return kernel && kernel->nr_sections ? kernel->sections[0].address : 0;
}

static u32 build_of(struct adder *adder, const struct bt_function *function)
{
	const char *name = function->symbol->is_file ? function->name : function->module, *id;
	enum bt_object_kind kind = function->symbol->is_file || *name == '/' ? BT_OBJECT_FILE :
				   *name ? BT_OBJECT_MODULE : BT_OBJECT_KERNEL;
	struct bt_contrast *contrast = adder->contrast;
	u32 number = adder->latest_build;

	if (number && !strcmp(contrast->builds[number].name, name))
		return number;
	id = id_in(adder->capture, kind, name);
	for (number = 1; number < contrast->nr_builds; number++)
		if (!strcmp(contrast->builds[number].name, name) &&
		    !strcmp(contrast->builds[number].id, id))
			break;
	if (number == contrast->nr_builds)
		*bt_append(&contrast->builds, &contrast->nr_builds) =
			(struct bt_build){ kind, bt_need(strdup(name)), bt_need(strdup(id)) };
	adder->latest_build = number;
	return number;
}

/* Within a build, this tells functions apart as the named views do. */
static bool is_in_same_place(const struct bt_body *a, const struct bt_body *b)
{
	return !strcmp(a->name, b->name) &&
	       (a->symbol.is_file || (a->symbol.size == b->symbol.size &&
				      !((a->symbol.start - b->symbol.start) % SZ_4K)));
}

static bool is_same_code(const struct bt_contrast *contrast, const struct bt_body *a,
			 const struct bt_body *b)
{
	bool has_ids = *contrast->builds[a->build].id && *contrast->builds[b->build].id;
	bool has_shapes = a->shape && b->shape;

	if (has_ids && a->build == b->build)
		return is_in_same_place(a, b);
	if (!has_ids)
		return is_in_same_place(a, b) && (!has_shapes || a->shape == b->shape);
	return has_shapes && a->shape == b->shape && !a->has_namesake && !b->has_namesake &&
	       !strcmp(a->name, b->name);
}

static const u8 *code_of(const struct adder *adder, const struct bt_function *function)
{
	return bt_capture_code(adder->capture, function->symbol - adder->profile.symbols);
}

static u32 match_body(struct adder *adder, const struct bt_function *function)
{
	struct bt_contrast *contrast = adder->contrast;
	struct bt_body *body, new = {
		.family = family_of(contrast, function),
		.build = build_of(adder, function),
		.name = (char *)function->name,
		.symbol = *function->symbol,
		.shape = bt_shape_of(code_of(adder, function), function->symbol->size),
		.has_namesake = adder->has_namesake[function->rank],
	};
	u32 number = contrast->families[new.family].bodies;

	new.symbol.start -= text_in(adder->capture, contrast->builds[new.build].kind);
	while (number && !is_same_code(contrast, &contrast->bodies[number], &new))
		number = contrast->bodies[number].next;
	number = number ?: new_body(contrast, new.family);

	body = &contrast->bodies[number];
	body->name = body->name ?: bt_need(strdup(new.name));
	body->build = new.build;
	body->symbol = new.symbol;
	body->shape = new.shape ?: body->shape;
	body->has_namesake |= new.has_namesake;
	body->ran[adder->side] = true;
	return number;
}

/* 0 for a thunk. */
static u32 body_of(struct adder *adder, const struct bt_function *function)
{
	u32 *number;

	if (!function->shown_as)
		return strcmp(function->module, "brtally") ? 0 : BT_OURSELVES;
	if (!*function->name)
		return BT_NOWHERE;
	number = &adder->body_of[function->shown_as - adder->view.functions];
	*number = *number ?: match_body(adder, function->shown_as);
	return *number;
}

static void find_namesakes(struct adder *adder)
{
	u32 nr = adder->profile.nr_symbols;
	const struct bt_function **ranked = bt_need(calloc(nr, sizeof(*ranked))), *last = NULL;

	for (u32 i = 0; i < nr; i++)
		ranked[adder->view.functions[i].rank] = &adder->view.functions[i];
	for (u32 i = 0; i < nr; i++) {
		if (ranked[i]->shown_as != ranked[i])
			continue;
		if (last && !strcmp(last->name, ranked[i]->name) &&
		    !strcmp(last->module, ranked[i]->module)) {
			adder->has_namesake[last->rank] = true;
			adder->has_namesake[i] = true;
		}
		last = ranked[i];
	}
	free(ranked);
}

static u32 site_at(struct bt_contrast *contrast, u32 body, u64 offset)
{
	const struct bt_record key = { .from = offset, .space = body, .kind = SITE_KEY };
	u32 number = look_up(contrast, key, contrast->nr_sites);

	if (number == contrast->nr_sites)
		*bt_append(&contrast->sites, &contrast->nr_sites) =
			(struct bt_site){ .body = body, .offset = offset };
	return number;
}

/* A call is the same one when its callee has changed. Returns the arc if it is new. */
static struct bt_arc *count_arc(struct bt_contrast *contrast, struct bt_arc new, u64 count)
{
	struct bt_site *site = &contrast->sites[new.site];
	u32 to_family = contrast->bodies[new.to_body].family, number;
	struct bt_family *family = &contrast->families[to_family];
	struct bt_record key = { .space = new.site, .kind = new.kind };
	bool is_new;

	if (!bt_arc_is_conditional(&new)) {
		key.from = to_family;
		key.to = new.to_body == site->body || family->is_file ? new.to_offset : 0;
	}
	number = look_up(contrast, key, contrast->nr_arcs);
	is_new = number == contrast->nr_arcs;
	if (is_new) {
		new.next = site->arcs;
		site->arcs = number;
		if (to_family != contrast->bodies[site->body].family) {
			new.next_caller = family->callers;
			family->callers = number;
		}
		*bt_append(&contrast->arcs, &contrast->nr_arcs) = new;
	}
	contrast->arcs[number].to_body = new.to_body;
	contrast->arcs[number].went.pending += count;
	site->reached.pending += count;
	return is_new ? &contrast->arcs[number] : NULL;
}

/* The kind of arc that a record is, or BT_RUN for none. */
static enum bt_kind arc_kind(const struct bt_record *record, u64 to_offset)
{
	enum bt_kind kind = record->kind & BT_KIND_MASK;

	if (record->kind & BT_IN_THUNK)
		return BT_RUN;
	switch (kind) {
	case BT_TAKEN:
	case BT_NOT_TAKEN:
		return record->kind & BT_FROM_OUTSIDE ? BT_RUN : kind;
	case BT_JUMP:
	case BT_CALL:
		return record->kind & BT_INTO_THUNK ? BT_RUN : kind;
	case BT_RETURN:
	case BT_FAR_RETURN:
		return BT_RETURN;
	case BT_THUNK_JUMP:
		return BT_JUMP;
	case BT_THUNK_CALL:
		return BT_CALL;
	case BT_ENTRY:
		/* Tracing also resumes in the middle of functions. */
		return to_offset ? BT_RUN : BT_CALL;
	default:
		return BT_RUN;
	}
}

/* A function that calls the part which the compiler split off it has been called only once. */
static void fold_call(struct bt_contrast *contrast, u32 from, u32 to, u64 count)
{
	const struct bt_body *callee = &contrast->bodies[to];

	if (from != to && contrast->bodies[from].family == callee->family &&
	    strstr(callee->name, ".part") && !strstr(callee->name, ".cold"))
		contrast->families[callee->family].calls.pending -= count;
}

static void add_record(struct adder *adder, const struct bt_record *record, struct bt_ends ends)
{
	const struct bt_function *from = &adder->view.functions[ends.from];
	const struct bt_function *to = &adder->view.functions[ends.to];
	struct bt_arc *arc, new = { .to_offset = record->to - to->symbol->start };
	struct bt_contrast *contrast = adder->contrast;
	u32 body;

	new.kind = arc_kind(record, new.to_offset);
	if (new.kind == BT_RUN || from->is_padding)
		return;
	body = record->kind & BT_FROM_OUTSIDE ? BT_NOWHERE : body_of(adder, from);
	/* A jump to a return thunk is a return too. */
	if (new.kind == BT_RETURN)
		new.kind = BT_JUMP;
	else
		new.to_body = body_of(adder, to);
	if (to->is_padding || new.to_body < BT_FIRST_FUNCTION)
		new.to_offset = 0;
	if (!body || (body < BT_FIRST_FUNCTION && new.to_body < BT_FIRST_FUNCTION))
		return;

	new.site = site_at(contrast, body,
			   body < BT_FIRST_FUNCTION ? 0 : record->from - from->symbol->start);
	arc = count_arc(contrast, new, record->count);
	if (arc && bt_arc_is_conditional(arc) && !to->symbol->is_file)
		arc->traps = bt_shape_traps(code_of(adder, to), to->symbol->size, new.to_offset);
	if (!new.to_offset)
		fold_call(contrast, body, new.to_body, record->count);
}

static void add_function(struct adder *adder, const struct bt_row *row)
{
	u32 body = body_of(adder, row->function);
	struct bt_contrast *contrast = adder->contrast;
	struct bt_family *family = &contrast->families[contrast->bodies[body].family];

	if (!strstr(row->function->name, ".cold"))
		family->calls.pending += row->count[0];
	family->instructions.pending += row->count[1];
}

static void commit(struct bt_figure *figure, enum bt_side side)
{
	typeof(*figure->of) *all = &figure->of[side];

	if (figure->pending > 0) {
		all->least = all->runs++ ? min_t(u64, all->least, figure->pending) :
					   (u64)figure->pending;
		all->most = max_t(u64, all->most, figure->pending);
		all->sum += figure->pending;
	}
	figure->pending = 0;
}

static void add_profile(struct adder *adder)
{
	const struct bt_profile *profile = &adder->profile;
	struct bt_contrast *contrast = adder->contrast;

	adder->body_of = bt_need(calloc(profile->nr_symbols, sizeof(*adder->body_of)));
	adder->has_namesake = bt_need(calloc(profile->nr_symbols, sizeof(bool)));
	find_namesakes(adder);
	for (u32 i = 0; i < profile->nr_records; i++)
		add_record(adder, &profile->records[i], profile->ends[i]);
	for (size_t i = 0; i < adder->view.nr_rows; i++)
		add_function(adder, &adder->view.rows[i]);
	free(adder->has_namesake);
	free(adder->body_of);

	for (size_t i = 0; i < contrast->nr_families; i++) {
		commit(&contrast->families[i].calls, adder->side);
		commit(&contrast->families[i].instructions, adder->side);
	}
	for (size_t i = 0; i < contrast->nr_sites; i++)
		commit(&contrast->sites[i].reached, adder->side);
	for (size_t i = 0; i < contrast->nr_arcs; i++)
		commit(&contrast->arcs[i].went, adder->side);
}

void bt_contrast_add(struct bt_contrast *contrast, enum bt_side side,
		     const struct bt_capture *capture)
{
	static const struct bt_lines_options no_files;
	struct bt_lines *lines = bt_lines_open(capture, &no_files);
	struct adder adder = { contrast, side, capture };

	contrast->nr_runs[side]++;
	for (size_t i = 0; i < BT_NR_LOSSES; i++)
		contrast->loss[i] += capture->loss[i];
	bt_profile_split(&adder.profile, lines);
	if (bt_view_build(&adder.view, BT_VIEW_FUNCTIONS, &adder.profile))
		bt_die("out of memory");
	if (adder.profile.nr_records)
		add_profile(&adder);
	bt_view_free(&adder.view);
	free(adder.profile.records);
	bt_profile_free(&adder.profile);
	bt_lines_close(lines);
}

bool bt_body_place(const struct bt_contrast *contrast, const struct bt_body *body,
		   const struct bt_capture *capture, struct bt_symbol *symbol)
{
	const struct bt_build *build = &contrast->builds[body->build];

	*symbol = body->symbol;
	symbol->start += text_in(capture, build->kind);
	return !strcmp(build->id, id_in(capture, build->kind, build->name));
}
