/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How execution flowed through one function. Compilers scatter a line over several blocks, and
 * they copy it. The flow tells parts that ran one after another from copies, which add up.
 */
#ifndef BRTALLY_SOURCE_FLOW_H
#define BRTALLY_SOURCE_FLOW_H

#include "sheet.h"

struct bt_flow {
	struct bt_flow_block *blocks;	/* each comes after those that lead to it, but for loops */
	u32 nr_blocks;
	struct bt_flow_edge *edges;	/* by target */
	size_t nr_edges;
	u32 *block_of;			/* by step */
};

/* @steps are those of @sheet. */
void bt_flow_build(struct bt_flow *flow, const struct bt_sheet *sheet,
		   const struct bt_step_count *steps, size_t nr);
void bt_flow_free(struct bt_flow *flow);

/*
 * How many passes through the function or through a loop it takes, at least, to run some code
 * as often as it ran. @parts are by block, and may have counts of 0. If they are of an inlined
 * call, a loop that begins after it did is taken for a part of it.
 */
u64 bt_flow_passes(struct bt_flow *flow, const struct bt_line_count *parts, size_t nr);

#endif
