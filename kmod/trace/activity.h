/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which records of the count table grew in which interval. They get their names only
 * when someone reads, since looking names up is kernel work that would be counted.
 *
 * A column is one interval at first. When memory is used up, neighbours merge, so a
 * column covers twice as many. All calls need bt_session_mutex.
 */
#ifndef BRTALLY_TRACE_ACTIVITY_H
#define BRTALLY_TRACE_ACTIVITY_H

#include "view/working_set.h"

void bt_activity_end_interval(void);
void bt_activity_clear(void);

/*
 * Builds the view of @profile, a snapshot that was just taken. With @running, the
 * last column holds the present interval. Returns 0 or -ENOMEM.
 */
int bt_activity_view(struct bt_working_set *view, const struct bt_profile *profile, bool running);

/* How many intervals a column covers. */
u64 bt_activity_span(void);

/* How often there was no memory for a column, so that its intervals went to the next. */
u64 bt_activity_skipped(void);

size_t bt_activity_memory(void);

#endif
