/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_BENCH_RANGES_H
#define BRTALLY_BENCH_RANGES_H

#include "decode/tally.h"
#include "lib/trace.h"

/* Counts the ranges of instructions that OpenCSD finds in an Arm trace. Dies if it fails. */
void bt_count_ranges(const struct bt_trace *trace, struct bt_tally *counts,
		     struct bt_outcome *outcome);

#endif
