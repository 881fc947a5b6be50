/* SPDX-License-Identifier: GPL-2.0 */
/* The table that the decoders of all CPUs hand their counts to. */
#ifndef BRTALLY_TRACE_COUNTS_H
#define BRTALLY_TRACE_COUNTS_H

#include <linux/seq_file.h>

#include "view/profile.h"

typedef void bt_counts_tap_t(const struct bt_record *record);

/* The decoders' count callback. Needs interrupts off. */
void bt_counts_add(void *ctx, const struct bt_record *record);

/*
 * The code in [@first, @last] is about to vanish, and all its counts are in. They
 * keep its names, and later code there is counted apart. @name is as for
 * bt_code_will_vanish(). Does not sleep.
 */
void bt_counts_retire(u64 first, u64 last, const char *name);

/* The rest need bt_session_mutex. Before bt_counts_init() the table is empty. */

int bt_counts_init(void);
void bt_counts_exit(void);

/* No CPU may be active. */
void bt_counts_clear(void);

/*
 * Shows each record to @tap, if not NULL, one call at a time. Unless @keep, the
 * table does not get them.
 */
void bt_counts_divert(bt_counts_tap_t *tap, bool keep);

/* Copies the table, with symbols only if @named. Returns 0 or -ENOMEM. */
int bt_counts_snapshot(struct bt_profile *profile, bool named);
void bt_counts_free_snapshot(struct bt_profile *profile);

/*
 * Sets the first @nr of @bits, a multiple of BITS_PER_LONG, to whether each record
 * has grown since the last call with @reset.
 */
void bt_counts_get_grown(unsigned long *bits, u32 nr, bool reset);

u32 bt_counts_records(void);
u32 bt_counts_capacity(void);
size_t bt_counts_memory(void);

#endif
