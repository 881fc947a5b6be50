/* SPDX-License-Identifier: GPL-2.0 */
/* Counts what a buffer of Intel PT shows, in as many threads as the trace allows. */
#ifndef BRTALLY_LIB_PT_COUNT_H
#define BRTALLY_LIB_PT_COUNT_H

#include "pass.h"

/* What a decoder gets, unless the trace says otherwise. */
size_t bt_pt_memory_for(const struct bt_trace *trace, const struct bt_buffer *buffer);

void bt_pt_count(struct bt_pass *pass);

/*
 * The same in @nr parts, whatever their size. No @nr changes the result. Returns how
 * many threads worked in vain, since their parts depended on more than they had seen.
 */
unsigned int bt_pt_count_parts(struct bt_pass *pass, unsigned int nr);

#endif
