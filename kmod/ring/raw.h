/* SPDX-License-Identifier: GPL-2.0 */
/* All that the decoders are given, for the readers of the ring that ask for it. */
#ifndef BRTALLY_RING_RAW_H
#define BRTALLY_RING_RAW_H

#include <linux/types.h>

#include "scope/scope.h"

/*
 * Before CPUs start: if any reader wants the trace, tells it of @plan, and makes
 * the decoders read their code anew and pass it on. Needs bt_session_mutex.
 */
void bt_raw_begin(struct bt_plan *plan);

/* From slices: this CPU's decoder has taken trace, a note, or the end of its trace. */
void bt_raw_trace(const u8 *trace, size_t size);
void bt_raw_note(u64 payload);
void bt_raw_end(void);

#endif
