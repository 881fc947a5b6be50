// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "flight.h"
#include "lib/program.h"
#include "load.h"
#include "objects.h"
#include "snapshot/format.h"
#include "view/verdict.h"

/* Far above the module's limits, and so low that no view's number of rows overflows. */
#define MAX_ITEMS	BIT(28)

static const char too_large[] = "corrupted: it holds more than a module can";

static char *copy_string(const void *body, u32 offset)
{
	return bt_need(strdup(body + offset));
}

static u32 add_string(struct bt_loader *loader, const char *string)
{
	return bt_append_string(&loader->capture->profile.strings, &loader->strings_size, string);
}

void bt_load_begin(struct bt_loader *loader, struct bt_capture *capture)
{
	*loader = (struct bt_loader){ .capture = capture };
	bt_append(&capture->profile.symbols, &loader->nr_symbols);
	add_string(loader, "");
}

static const char *load_head(struct bt_loader *loader, const struct brtally_record *record)
{
	const struct brtally_head *head = bt_body(record);

	if (record->type != BRTALLY_SNAP_HEAD || head->magic != BRTALLY_SNAPSHOT_MAGIC)
		return "corrupted: it is no snapshot";
	if (head->version > BRTALLY_SNAPSHOT_VERSION)
		return "written by a newer brtally module; this program reads version 1";
	loader->has_head = true;
	return NULL;
}

static const char *load_symbol(struct bt_loader *loader, const struct brtally_name *name)
{
	struct bt_symbol *symbol = bt_append(&loader->capture->profile.symbols,
					     &loader->nr_symbols);

	symbol->start = name->start;
	symbol->size = name->size;
	symbol->next = name->next;
	symbol->is_file = name->flags & BRTALLY_NAME_FILE;
	symbol->name = add_string(loader, (const char *)name + name->name_offset);
	symbol->module = add_string(loader, (const char *)name + name->module_offset);
	return loader->strings_size > MAX_ITEMS ? too_large : NULL;
}

static const char *load_count(struct bt_loader *loader, const struct brtally_count *count)
{
	static const u16 kept[] = BT_KEPT_FLAGS;
	struct bt_profile *profile = &loader->capture->profile;
	struct bt_record record = { count->from, count->to, count->count, 0, count->kind };

	if (count->kind > BRTALLY_RUN_OPEN || count->flags >> ARRAY_SIZE(kept) ||
	    (bt_is_run(&record) && !record.to))
		return "corrupted: a count is of no known kind";
	if (count->from_symbol >= loader->nr_symbols || count->to_symbol >= loader->nr_symbols)
		return "corrupted: a count names a symbol that is not there";
	for (size_t bit = 0; bit < ARRAY_SIZE(kept); bit++)
		record.kind |= count->flags & BIT(bit) ? kept[bit] : 0;
	*bt_append(&profile->records, &loader->nr_records) = record;
	*bt_append(&profile->ends, &loader->nr_ends) =
		(struct bt_ends){ count->from_symbol, count->to_symbol };
	return loader->nr_records > MAX_ITEMS ? too_large : NULL;
}

static const char *load_counts(struct bt_loader *loader, const struct brtally_record *record)
{
	const struct brtally_count *count;
	const char *problem = NULL;

	bt_for_each_entry(count, record)
		problem = problem ?: load_count(loader, count);
	return problem;
}

static const char *load_function(struct bt_loader *loader, const struct brtally_bytes *code)
{
	struct bt_capture *capture = loader->capture;
	const struct bt_symbol *symbol;

	if (code->space >= loader->nr_symbols)
		return "corrupted: some code belongs to no symbol";
	symbol = &capture->profile.symbols[code->space];
	if (!code->size || code->addr != symbol->start || code->size != symbol->size)
		return "corrupted: some code does not fit its symbol";
	while (capture->nr_codes <= code->space)
		bt_append(&capture->codes, &capture->nr_codes);
	free(capture->codes[code->space]);
	capture->codes[code->space] = memcpy(bt_need(malloc(code->size)), code->bytes, code->size);
	return NULL;
}

static void load_loss(struct bt_capture *capture, const struct brtally_gap *gap)
{
	enum bt_loss loss = BT_LOSS_BAD_TRACE;

	for (unsigned int i = 0; i < BT_NR_LOSSES; i++)
		if (!strcmp(gap->reason, bt_loss_names[i].reason))
			loss = i;
	capture->loss[loss] += gap->count;
}

/* They are printed as they are, so they must not forge a row or steer the terminal. */
static const char *load_comments(struct bt_capture *capture, const char *text)
{
	for (const char *c = text; *c; c++)
		if ((iscntrl((u8)*c) && *c != '\n') || (!c[1] && *c != '\n') ||
		    ((c == text || c[-1] == '\n') && *c != '#'))
			return "corrupted: its comments are not lines that start with #";
	free(capture->comments);
	capture->comments = copy_string(text, 0);
	return NULL;
}

static const char *load_object(struct bt_capture *capture, const struct brtally_object *from)
{
	static const enum bt_object_kind kinds[] = {
		[BRTALLY_KERNEL] = BT_OBJECT_KERNEL,
		[BRTALLY_MODULE] = BT_OBJECT_MODULE,
		[BRTALLY_FILE] = BT_OBJECT_FILE,
	};
	const char *build_id = (const char *)from + from->build_id_offset;

	if (from->kind >= ARRAY_SIZE(kinds) || build_id[strspn(build_id, BT_HEX_DIGITS)])
		return "corrupted: an object has a bad kind or build ID";
	*bt_append(&capture->objects, &capture->nr_objects) = (struct bt_object){
		.kind = kinds[from->kind],
		.name = copy_string(from, from->name_offset),
		.build_id = copy_string(build_id, 0),
	};
	return NULL;
}

static const char *load_section(struct bt_capture *capture, const struct brtally_bytes *from)
{
	struct bt_object *object;

	if (!capture->nr_objects)
		return "corrupted: a section belongs to no object";
	object = &capture->objects[capture->nr_objects - 1];
	*bt_append(&object->sections, &object->nr_sections) =
		(struct bt_section){ copy_string(from->bytes, 0), from->addr };
	return NULL;
}

/* The rest of the file stays zeros, which take no memory. */
static const char *load_elf(struct bt_capture *capture, const struct brtally_bytes *from)
{
	struct bt_object *object;
	void *zeros;

	if (!capture->nr_objects)
		return "corrupted: some symbols belong to no object";
	object = &capture->objects[capture->nr_objects - 1];
	if (object->elf.bytes) {
		if (from->addr > object->elf.size || from->size > object->elf.size - from->addr)
			return "corrupted: some symbols lie outside their file";
		memcpy((u8 *)object->elf.bytes + from->addr, from->bytes, from->size);
		return NULL;
	}
	zeros = from->addr > BT_MAX_ELF ? MAP_FAILED :
		mmap(NULL, from->addr, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (zeros == MAP_FAILED)
		return "corrupted, or out of memory: there is no room for the symbols of a file";
	object->elf = (struct bt_file){ object->name, zeros, from->addr };
	return NULL;
}

const char *bt_load_record(struct bt_loader *loader, const struct brtally_record *record)
{
	struct bt_capture *capture = loader->capture;

	if (!loader->has_head)
		return load_head(loader, record);
	switch (record->type) {
	case BRTALLY_SNAP_SYMBOL:
		return load_symbol(loader, bt_body(record));
	case BRTALLY_SNAP_COUNTS:
		return load_counts(loader, record);
	case BRTALLY_SNAP_LOSS:
		load_loss(capture, bt_body(record));
		return NULL;
	case BRTALLY_SNAP_COMMENTS:
		return load_comments(capture, bt_body(record));
	case BRTALLY_SNAP_FUNCTION:
		return load_function(loader, bt_body(record));
	case BRTALLY_SNAP_IRQ_ENTRIES ... BRTALLY_SNAP_PACKETS:
		capture->flight = capture->flight ?: bt_need(calloc(1, sizeof(*capture->flight)));
		return bt_flight_load(capture->flight, record);
	case BRTALLY_SNAP_END:
		loader->has_end = true;
		return NULL;
	case BRTALLY_SNAP_OBJECT:
		return load_object(capture, bt_body(record));
	case BRTALLY_SNAP_SECTION:
		return load_section(capture, bt_body(record));
	case BRTALLY_SNAP_ELF:
		return load_elf(capture, bt_body(record));
	default:
		return NULL;
	}
}

/* The views follow a run from symbol to symbol, so each link must lead forward. */
static bool has_good_link(const struct bt_profile *profile, const struct bt_symbol *symbol)
{
	const struct bt_symbol *next;

	if (symbol->next >= profile->nr_symbols)
		return false;
	next = &profile->symbols[symbol->next];
	return !symbol->next || next->start + next->size > symbol->start + symbol->size;
}

const char *bt_load_end(struct bt_loader *loader)
{
	struct bt_capture *capture = loader->capture;
	struct bt_profile *profile = &capture->profile;

	if (!loader->has_end || !capture->comments)
		return "truncated: the snapshot has no end";
	profile->nr_records = loader->nr_records;
	profile->nr_symbols = loader->nr_symbols;
	for (u32 i = 0; i < profile->nr_symbols; i++)
		if (!has_good_link(profile, &profile->symbols[i]))
			return "corrupted: a symbol is followed by one that is not there";
	if (capture->flight)
		bt_flight_seal(capture->flight);
	return NULL;
}
