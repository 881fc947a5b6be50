/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the PT decoder share.
 *
 *   pt.c		streaming
 *   pt_memory.c		sharing out and emptying the caches
 *   pt_event.c		packets to moves
 *   pt_phrase.c		whole windows of trace that came before
 *   pt_step.c		moves through the step cache, and straight from raw bytes
 *   pt_walk.c		moves through the graph: the rules of control flow
 *   pt_probe.c		looking ahead in the code, for the walker
 *   pt_thunk.c		interrupted thunks, for the walker
 *   pt_scope.c		address spaces and contexts, for the walker
 */
#ifndef BRTALLY_DECODE_PT_DECODER_H
#define BRTALLY_DECODE_PT_DECODER_H

#include <linux/types.h>

#include "graph.h"
#include "pt.h"
#include "pt_packet.h"
#include "pt_phrase.h"
#include "retstack.h"
#include "step.h"

enum bt_pt_op {
	BT_OP_NONE,
	BT_OP_BRANCH,		/* the next indirect branch went to @ip */
	BT_OP_ENABLE,		/* tracing starts at @ip */
	BT_OP_LEAVE,		/* a branch to @ip ends it */
	BT_OP_DISABLE,		/* a branch to an unknown place ends it */
	BT_OP_INTERRUPT,	/* something strikes at @ip; a BRANCH, LEAVE or DISABLE follows */
	BT_OP_REACH,		/* the flow is at @ip, if it is traced */
	BT_OP_SYNC,		/* it is traced, and at @ip */
	BT_OP_IDLE,		/* it is not traced */
	BT_OP_PASS,		/* it is past the next block with the mark @ip, or at a branch */
	BT_OP_LONG_TNT,		/* @ip is the packet's payload, with the stop bit */
	BT_OP_ABORT,		/* an INTERRUPT that may correct the last edge (BDM64) */
};

/* What a few packets say: outcomes of branches, then one operation. */
struct bt_pt_move {
	u64 tnts;		/* short TNT and PAD packets, the first in the low byte */
	u64 ip;
	u8 op;			/* enum bt_pt_op */
	u8 mode;		/* at @ip */
};

/* A flow on its way through the graph. A walk can pause between any two nodes. */
struct bt_pt_walk {
	struct bt_pt_move move;	/* what is left of it */
	u32 node;		/* 0 if the flow is lost */
	u8 nr_bits;
	bool waiting;		/* the bits come after a branch whose TIP is deferred */
	bool replay;		/* so it needs no room and never pauses */
	bool unique;		/* the same move from the same state could end otherwise */
	u64 bits;		/* the outcomes not used yet, in the low @nr_bits */
	u64 weight;
	u32 nr_nodes;		/* passed in this move */
	u32 nr_hops;		/* passed since the last branch that had a packet */
	u64 loop_ip;		/* one of those */
	struct bt_retstack *stack;	/* NULL without return compression */
	/* The effect so far. @growth and @effect.peak count from the depth at the start. */
	struct bt_effect effect;
	int growth;
};

enum bt_pt_phase {
	BT_PHASE_SCAN,		/* for a PSB, byte by byte */
	BT_PHASE_LOST,		/* for a PSB, packet by packet */
	BT_PHASE_PSB,
	BT_PHASE_FLOW,
	BT_PHASE_OVERFLOW,	/* no packet has told yet where it ended */
	BT_PHASE_DOUBT,		/* a FUP has, unless that belongs to an interrupt */
	BT_PHASE_GUEST,
	BT_PHASE_VM_EXIT,
};

/* What the next FUP means, if not an interrupt. */
enum bt_pt_fup {
	BT_FUP_INTERRUPT,
	BT_FUP_ABORT,
	BT_FUP_STATUS,
	BT_FUP_IGNORED,
};

/* The state of pt_event.c. It is part of a phrase's. */
struct bt_pt_events {
	union {
		struct {
			u8 phase;		/* enum bt_pt_phase */
			u8 fup : 2;		/* enum bt_pt_fup */
			u8 mode_bits : 5;	/* the payload of the latest MODE.Exec */
			bool mode_pending : 1;	/* that still waits for its packet with an IP */
			u8 mode;		/* by those bits */
			bool synced_once : 1;
			bool skip_guests : 1;
			bool met_guest : 1;
			bool met_cyc : 1;
			bool psb_has_ip : 1;	/* it is the last IP then */
			bool psb_in_guest : 1;
		};
		u32 all;
	};
};

/* How far the emptying of the caches has come. */
enum bt_pt_upkeep {
	BT_UPKEEP_NONE,
	BT_UPKEEP_STEPS,	/* only they are to go */
	BT_UPKEEP_ALL,
	BT_UPKEEP_GRAPH,	/* the steps are gone, and the flow is in @saved */
};

#define BT_PT_MAX_HANDLERS	16

/* The state of pt_scope.c. */
struct bt_pt_scope {
	u16 space;		/* these four by the latest notes */
	bool muted;
	bool announced;		/* tracing has not started since */
	u8 announcement;

	/* While the flow is BT_PLACE_IRQ: the interrupts and faults that have yet to return. */
	u8 depth;
	struct bt_pt_handler {
		u64 ip;		/* to where; 0 if unknown */
		u8 context;	/* to which BT_PLACE_* flags */
	} handlers[BT_PT_MAX_HANDLERS];
};

#define BT_PT_MAX_PARKED	8

/* State that bears on later counts must also be in userspace/lib/pt_state.c. */
struct bt_pt {
	struct bt_pt_walk walk;
	bool walking;
	u8 upkeep;			/* enum bt_pt_upkeep */
	struct bt_pt_parser parser;
	struct bt_pt_events events;
	struct bt_graph graph;
	struct bt_steps steps;
	struct bt_retstack stack;
	struct bt_phrases phrases;
	struct bt_draft draft;
	long phrase_credit;		/* what they have gained of late, in hits */
	u64 phrases_from;		/* the offset before which they are not worth a try */

	u64 context;			/* a hash of the last move, for guessing the next step */
	struct bt_step_key new_key;	/* the step that @walk is to become */
	u32 *new_guess;

	/* Thunks that were interrupted, oldest first. */
	struct bt_place parked[BT_PT_MAX_PARKED];
	unsigned int nr_parked;

	struct bt_pt_scope scope;

	/* The start of a packet that was cut off. */
	u8 carry[BT_PT_MAX_PACKET];
	u8 nr_carried;
	bool byte_owed;			/* one byte was taken, but not reported as consumed */
	unsigned int psb_matched;
	u64 offset;			/* in the trace, just after the packet in hand */
	u64 replayed_at;		/* the offset at which no step had a count */

	struct bt_pt_stats stats;
	struct bt_pt_config config;

	/* The state of pt_memory.c. */
	void *memory;			/* of all the caches */
	size_t memory_size;
	size_t unwiped;			/* bytes at its start that still have an older layout */
	bool favours_graph;
	u64 emptied_at;			/* the offset at which the graph last was */
	struct bt_saved_flow saved;
};

static inline void bt_pt_empty_stack(struct bt_pt *pt)
{
	pt->stack.depth = 0;
	bt_draft_add(&pt->draft, 0);
}

/* pt_memory.c */
void bt_pt_take_memory(struct bt_pt *pt, void *memory, size_t size);

/* Empties the caches as far as @pt->upkeep asks, or until the budget runs out. */
void bt_pt_keep_up(struct bt_pt *pt);

/* pt_event.c */
void bt_pt_event(struct bt_pt *pt, const struct bt_pt_packet *packet);
void bt_pt_enter_psb(struct bt_pt *pt);

/* Whether TNT packets and packets with an IP now have just their plain meaning. */
static inline bool bt_pt_plain_flow(const struct bt_pt *pt)
{
	return pt->events.phase == BT_PHASE_FLOW && pt->events.fup == BT_FUP_INTERRUPT &&
	       !pt->events.mode_pending && !pt->parser.item_size;
}

/* pt_scope.c */

/* Bytes are about to be skipped unread. */
void bt_pt_scope_lose_notes(struct bt_pt *pt);

/* These finish the @place that the flow gets to: by no edge, by a far return, by any other. */
void bt_pt_scope_start(struct bt_pt *pt, struct bt_pt_walk *walk, struct bt_place *place);
void bt_pt_scope_far_return(struct bt_pt *pt, struct bt_pt_walk *walk, const struct bt_node *node,
			    struct bt_place *place);
void bt_pt_scope_edge(const struct bt_pt *pt, struct bt_place *place);

/* The flags that the flow keeps while it is not traced. */
u8 bt_pt_scope_off(const struct bt_pt *pt, const struct bt_pt_walk *walk);

/* pt_step.c */

/* Makes a move, or leaves @pt->walking set and the rest to bt_pt_move_on(). */
void bt_pt_move(struct bt_pt *pt, const struct bt_pt_move *move);
void bt_pt_move_on(struct bt_pt *pt);

/*
 * In a plain flow, makes the moves for as many common packets as it can, of those in
 * @size bytes. It looks at BT_PT_LOOKAHEAD more. Returns the size of those packets.
 */
size_t bt_pt_run(struct bt_pt *pt, const u8 *trace, size_t size);

/* A CYC, seven TNTs and a whole IP. */
#define BT_PT_LOOKAHEAD		18

/* Between two moves: the state as phrases know it. */
struct bt_phrase_state bt_pt_get_state(const struct bt_pt *pt);
void bt_pt_set_state(struct bt_pt *pt, struct bt_phrase_state state);

/* Moves the steps' counts into the graph. Returns false if the budget ran out first. */
bool bt_pt_replay(struct bt_pt *pt);

/* pt_walk.c */
void bt_pt_walk_begin(struct bt_pt_walk *walk, const struct bt_pt_move *move);

/* Returns true when the move is made, false if it needs budget or room in the graph. */
bool bt_pt_walk(struct bt_pt *pt, struct bt_pt_walk *walk);

void bt_pt_count_loss(struct bt_pt *pt, enum bt_loss loss);

/* Gives up the flow without counting its last edge. */
void bt_pt_drop_flow(struct bt_pt *pt);

/* Likewise, and counts a loss for the reason @why. */
void bt_pt_lose(struct bt_pt *pt, enum bt_loss loss, const char *why);

#endif
