// SPDX-License-Identifier: GPL-2.0
#include <brtally_snapshot.h>
#include <linux/kernel.h>
#include <string.h>

#include "check.h"

/* Those of version 1. A structure that grows needs its old size here. */
static_assert(sizeof(struct brtally_symbol) == 32 && sizeof(struct brtally_edge) == 40 &&
	      sizeof(struct brtally_run) == 24 && sizeof(struct brtally_interval) == 24 &&
	      sizeof(struct brtally_gap) == 40 && sizeof(struct brtally_lost) == 16 &&
	      sizeof(struct brtally_bytes) == 16 && sizeof(struct brtally_setup) == 72 &&
	      sizeof(struct brtally_head) == 16 && sizeof(struct brtally_name) == 48 &&
	      sizeof(struct brtally_count) == 40 && sizeof(struct brtally_recording) == 168 &&
	      sizeof(struct brtally_code) == 32 && sizeof(struct brtally_window) == 128 &&
	      sizeof(struct brtally_object) == 16);

/* These get the body and its size. */

static bool has_string(const void *body, size_t size, size_t offset)
{
	return offset < size && memchr(body + offset, '\0', size - offset);
}

static bool is_array(const struct brtally_array *array, size_t size, size_t entry_size)
{
	return size >= sizeof(*array) && array->entry_size >= entry_size &&
	       !(array->entry_size % sizeof(u64)) &&
	       array->nr <= (size - sizeof(*array)) / array->entry_size;
}

static bool is_bytes(const struct brtally_bytes *bytes, size_t size)
{
	return size >= sizeof(*bytes) && bytes->size <= size - sizeof(*bytes);
}

static bool is_symbol(const struct brtally_symbol *symbol, size_t size)
{
	return size >= sizeof(*symbol) && has_string(symbol, size, symbol->name_offset) &&
	       has_string(symbol, size, symbol->module_offset);
}

static bool is_name(const struct brtally_name *name, size_t size)
{
	return size >= sizeof(*name) && has_string(name, size, name->name_offset) &&
	       has_string(name, size, name->module_offset);
}

static bool is_object(const struct brtally_object *object, size_t size)
{
	return size >= sizeof(*object) && has_string(object, size, object->name_offset) &&
	       has_string(object, size, object->build_id_offset);
}

static bool is_gap(const struct brtally_gap *gap, size_t size)
{
	return size >= sizeof(*gap) && has_string(gap->reason, sizeof(gap->reason), 0);
}

static bool is_setup(const struct brtally_setup *setup, size_t size)
{
	return size >= sizeof(*setup) && setup->nr_ranges <= ARRAY_SIZE(setup->ranges);
}

static bool is_recording(const struct brtally_recording *recording, size_t size)
{
	return size >= sizeof(*recording) &&
	       has_string(recording->cause, sizeof(recording->cause), 0);
}

static bool is_code(const struct brtally_code *code, size_t size)
{
	return size >= sizeof(*code) &&
	       (!code->bytes_offset || (u64)code->bytes_offset + code->size <= size);
}

bool bt_record_is_sound(const struct brtally_record *record)
{
	size_t size = record->size - sizeof(*record);
	const void *body = bt_body(record);

	switch (record->type) {
	case BRTALLY_SYMBOL:
		return is_symbol(body, size);
	case BRTALLY_EDGES:
		return is_array(body, size, sizeof(struct brtally_edge));
	case BRTALLY_RUNS:
		return is_array(body, size, sizeof(struct brtally_run));
	case BRTALLY_INTERVAL:
		return size >= sizeof(struct brtally_interval);
	case BRTALLY_GAP:
	case BRTALLY_SNAP_LOSS:
		return is_gap(body, size);
	case BRTALLY_LOST:
		return size >= sizeof(struct brtally_lost);
	case BRTALLY_SETUP:
		return is_setup(body, size);
	case BRTALLY_MARKER:
	case BRTALLY_TRACE:
	case BRTALLY_CODE:
	case BRTALLY_NOTE:
	case BRTALLY_SNAP_ELF:
	case BRTALLY_SNAP_FUNCTION:
	case BRTALLY_SNAP_PACKETS:
		return is_bytes(body, size);
	case BRTALLY_SNAP_HEAD:
		return size >= sizeof(struct brtally_head);
	case BRTALLY_SNAP_SYMBOL:
	case BRTALLY_SNAP_NAME:
		return is_name(body, size);
	case BRTALLY_SNAP_COUNTS:
		return is_array(body, size, sizeof(struct brtally_count));
	case BRTALLY_SNAP_COMMENTS:
		return has_string(body, size, 0);
	case BRTALLY_SNAP_IRQ_ENTRIES:
		return is_array(body, size, sizeof(u64));
	case BRTALLY_SNAP_RECORDING:
		return is_recording(body, size);
	case BRTALLY_SNAP_CODE:
		return is_code(body, size);
	case BRTALLY_SNAP_WINDOW:
		return size >= sizeof(struct brtally_window);
	case BRTALLY_SNAP_OBJECT:
		return is_object(body, size);
	case BRTALLY_SNAP_SECTION:
		return has_string(body, size, sizeof(struct brtally_bytes));
	default:
		return true;
	}
}
