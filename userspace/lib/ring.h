/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the module's mapped ring, and takes its records apart. */
#ifndef BRTALLY_LIB_RING_H
#define BRTALLY_LIB_RING_H

#include <brtally_ring.h>

struct bt_ring {
	int fd;				/* for poll() */
	const struct brtally_ring *header;
	struct brtally_reader *reader;
	u64 position;
};

/* @flags are those of struct brtally_reader. Dies and names the cause on failure. */
void bt_ring_open(struct bt_ring *ring, u64 flags);
void bt_ring_close(struct bt_ring *ring);

/*
 * The next record that is no padding, or NULL if there is none now. It lasts until the next
 * call. Counts that wait for room are fetched, so after a pause NULL means that all have come.
 */
const struct brtally_record *bt_ring_next(struct bt_ring *ring);

/* Returns once there are records, @timeout_ms have passed (never if -1), or a signal came. */
void bt_ring_wait(struct bt_ring *ring, int timeout_ms);

static inline const void *bt_body(const struct brtally_record *record)
{
	return record + 1;
}

static inline const void *bt_entry(const struct brtally_array *array, u32 i)
{
	return (const u8 *)array->entries + (size_t)i * array->entry_size;
}

static inline const void *bt_entry_or_null(const struct brtally_array *array, u32 i)
{
	return i < array->nr ? bt_entry(array, i) : NULL;
}

/* Points @entry at each entry of a record whose body is a struct brtally_array. */
#define bt_for_each_entry(entry, record) \
	for (u32 i_ = 0; ((entry) = bt_entry_or_null(bt_body(record), i_)); i_++)

static inline const char *bt_symbol_name(const struct brtally_symbol *symbol)
{
	return (const char *)symbol + symbol->name_offset;
}

static inline const char *bt_symbol_module(const struct brtally_symbol *symbol)
{
	return (const char *)symbol + symbol->module_offset;
}

#endif
