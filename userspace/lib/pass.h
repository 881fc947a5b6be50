/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the kernel-side decoders over a whole trace. */
#ifndef BRTALLY_LIB_PASS_H
#define BRTALLY_LIB_PASS_H

#include "decode/tally.h"
#include "trace.h"

/* Adds the records of all buffers to @counts, which comes from bt_counts_init(). */
void bt_pass_count(const struct bt_trace *trace, struct bt_tally *counts,
		   struct bt_outcome *outcome);

/* Prints a line for each packet. */
void bt_pass_list(const struct bt_trace *trace, struct bt_outcome *outcome);

/* A pass over one buffer, for the files of each format. */
struct bt_pass {
	const struct bt_trace *trace;
	const struct bt_buffer *buffer;
	struct bt_tally *counts;
	struct bt_outcome *outcome;
};

/* A decoder's callbacks, whose @ctx is a pass. */
size_t bt_pass_read_code(void *ctx, u64 ip, u8 *buf, size_t size);
void bt_pass_add(void *ctx, const struct bt_record *record);

#endif
