/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the walker share. */
#ifndef BRTALLY_DECODE_PT_WALK_H
#define BRTALLY_DECODE_PT_WALK_H

#include <linux/types.h>

#include "../ild/insn.h"
#include "pt_decoder.h"

static inline u64 block_end(const struct bt_node *node)
{
	return node->place.ip + node->block.size;
}

static inline u64 target(const struct bt_node *node)
{
	return bt_block_target(&node->block, node->place.ip, node->place.mode);
}

static inline bool needs_packet(const struct bt_block *block)
{
	return block->class != BT_INSN_OTHER && block->class != BT_INSN_JUMP &&
	       block->class != BT_INSN_CALL;
}

/* pt_thunk.c */

/* An interrupt struck at @place, in a thunk. */
void bt_pt_park(struct bt_pt *pt, const struct bt_place *place);

/* A far return leads to @place. If a thunk was parked there, @place is in it again. */
void bt_pt_unpark(struct bt_pt *pt, struct bt_place *place);

/* The next far return to a parked thunk may belong to another task. */
void bt_pt_forget_sites(struct bt_pt *pt);

/* pt_probe.c */

/* Whether direct jumps alone lead from the end of @node back to @ip, which is in it. */
bool bt_pt_loops_silently(struct bt_pt *pt, const struct bt_node *node, u64 ip);

/* BDM64: the packet of a branch just before an abort may be wrong, but the FUP is right. */
void bt_pt_correct_last_edge(struct bt_pt *pt, struct bt_pt_walk *walk, const struct bt_node *node);

#endif
