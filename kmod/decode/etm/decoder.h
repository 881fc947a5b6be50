/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the ETM decoder share.
 *
 *   etm.c		streaming, and emptying the caches
 *   element.c		packets to moves, which wait until they are committed
 *   move.c		moves through the step cache, and straight from raw bytes
 *   walk.c		moves through the graph: the rules of control flow
 *   code.c		code to blocks
 */
#ifndef BRTALLY_DECODE_ETM_DECODER_H
#define BRTALLY_DECODE_ETM_DECODER_H

#include <linux/types.h>

#include "../../ild/arm/arm.h"
#include "../graph.h"
#include "../retstack.h"
#include "../step.h"
#include "etm.h"
#include "reader.h"

/* The mode of a place before the first context. */
#define BT_ETM_NO_MODE		(BT_ARM_A64 + 1)
/* The address of a place that waits for one. No instruction is there, as it is odd. */
#define BT_ETM_NOWHERE		1

/* The marks of an Arm block. Those that the graph looks at, of thunks, are never set. */
#define BT_ETM_NO_ATOM		BIT(0)	/* it ends before the next instruction with an atom */
#define BT_ETM_COND		BIT(1)
#define BT_ETM_MAY_FAIL		BIT(2)	/* an N atom fits its last instruction */
#define BT_ETM_EXCHANGE		BIT(3)	/* as BT_ARM_EXCHANGE */
#define BT_ETM_LINK		BIT(6)	/* it ends with a call */

enum bt_etm_op {
	BT_ETM_OP_NONE,
	BT_ETM_OP_TARGET,	/* the flow is at @ip */
	BT_ETM_OP_SOURCE,	/* the next branch that is taken is at @ip */
	BT_ETM_OP_ATOMS,	/* @ip holds atoms as a packet does */
	BT_ETM_LAST_CACHED_OP = BT_ETM_OP_ATOMS,

	BT_ETM_OP_CONTEXT,	/* @ip is whether it is AArch64 */
	BT_ETM_OP_EXCEPTION,	/* it would return to @ip */
	BT_ETM_OP_Q,		/* @count instructions led to @ip; 0 if not known */
	BT_ETM_OP_BREAK,	/* the flow ends, and the next address starts it anew */
	BT_ETM_OP_UNSTACK,	/* the return stack is emptied */
};

/* What a few packets say: atoms, then one operation. */
struct bt_etm_move {
	union {
		u64 atoms;	/* raw packets, the first in the low byte */
		u64 count;	/* instead, with BT_ETM_OP_Q */
	};
	u64 ip;			/* with BT_ETM_T32_BIT */
	u8 op;			/* enum bt_etm_op */
};

/* A flow on its way through the graph. A walk can pause between any two nodes. */
struct bt_etm_walk {
	struct bt_etm_move move;	/* what is left of it */
	u64 atoms;			/* taken from that and not used yet, then a stop bit */
	u64 weight;
	u32 node;			/* 0 before the first context and address */
	u32 nr_nodes;			/* passed in this move */
	u32 straight;			/* bytes of code passed since the last atom */
	bool replay;			/* so it needs no room and never pauses */
	bool unique;			/* the cache must not keep the move */
	struct bt_retstack *stack;	/* NULL if the unit uses none */
	struct bt_effect effect;	/* so far */
	int growth;
};

/* A move that may still be cancelled. */
struct bt_etm_element {
	u64 ip;
	union {
		u32 count;	/* as in a move */
		u32 nr_blank;	/* with BT_ETM_OP_NONE: how many elements to commit it stands for */
	};
	u8 op;
	bool is_p0;		/* it needs a commit; atoms need one each */
	bool open;		/* the next address is its @ip */
};

#define BT_ETM_MAX_ELEMENTS	1024

enum bt_etm_phase {
	BT_ETM_WANT_ASYNC,
	BT_ETM_WANT_INFO,
	BT_ETM_FLOW,
};

/* The state of element.c. */
struct bt_etm_elements {
	u32 oldest, end;	/* positions in @ring, before wrapping */
	u32 nr_open;
	u8 phase;		/* enum bt_etm_phase */
	u64 depth;		/* P0 elements that wait for a commit */
	u64 due;		/* older ones that have it, and are not made into moves yet */
	struct bt_etm_element ring[BT_ETM_MAX_ELEMENTS];
};

/* How far the emptying of the caches has come. */
enum bt_etm_upkeep {
	BT_ETM_UPKEEP_NONE,
	BT_ETM_UPKEEP_STEPS,	/* only they are to go */
	BT_ETM_UPKEEP_ALL,
	BT_ETM_UPKEEP_GRAPH,	/* the steps are gone, and the flow is in @saved */
};

struct bt_etm {
	struct bt_etm_walk walk;
	bool walking;
	bool no_step_cache;
	u8 upkeep;			/* enum bt_etm_upkeep */
	struct bt_etm_reader reader;
	struct bt_graph graph;
	struct bt_steps steps;
	struct bt_retstack stack;

	u64 context;			/* for guessing the next step */
	struct bt_step_key new_key;	/* the step that @walk is to become */
	u32 *new_guess;
	u64 replayed_at;		/* the offset at which no step had a count */

	struct bt_etm_stats stats;
	struct bt_saved_flow saved;
	struct bt_etm_elements elements;
};

/* etm.c */

/* Counts a loss. @why and @ip describe it, if it is an error. */
void bt_etm_note_loss(struct bt_etm *etm, enum bt_loss loss, const char *why, u64 ip);

/* element.c */

/* Takes the next packet. No move may be due. */
void bt_etm_take(struct bt_etm *etm, const struct bt_etm_packet *packet);

/* Returns false if no move is due. */
bool bt_etm_next_move(struct bt_etm_elements *elements, struct bt_etm_move *move);

/* Gives up the flow and all that waits for a commit. */
void bt_etm_restart(struct bt_etm *etm, enum bt_etm_phase phase);

/* Whether atoms and target addresses now are moves at once. */
static inline bool bt_etm_plain_flow(const struct bt_etm *etm)
{
	return etm->elements.phase == BT_ETM_FLOW && etm->elements.oldest == etm->elements.end &&
	       !etm->reader.parser.unit.max_depth && bt_etm_between_packets(&etm->reader);
}

/* move.c */

/* Makes a move, or leaves @etm->walking set and the rest to bt_etm_move_on(). */
void bt_etm_move(struct bt_etm *etm, const struct bt_etm_move *move);
void bt_etm_move_on(struct bt_etm *etm);

/* In a plain flow, makes the moves for as many common packets as it can. Returns their size. */
size_t bt_etm_run(struct bt_etm *etm, const u8 *trace, size_t size);

/* Moves the steps' counts into the graph. Returns false if the budget ran out first. */
bool bt_etm_replay(struct bt_etm *etm);

/* walk.c */
void bt_etm_walk_begin(struct bt_etm_walk *walk, const struct bt_etm_move *move);

/* Returns true when the move is made, false if it needs budget or room in the graph. */
bool bt_etm_walk(struct bt_etm *etm, struct bt_etm_walk *walk);

/* code.c */

/* Returns 0, or -ENODATA if not even the first instruction can be read. */
int bt_etm_read_block(struct bt_etm *etm, struct bt_block *block, u64 ip, enum bt_arm_mode mode);

#endif
