/* SPDX-License-Identifier: GPL-2.0 */
/* What a decoder reports: things that happened, and trace that it lost. */
#ifndef BRTALLY_DECODE_RECORD_H
#define BRTALLY_DECODE_RECORD_H

#include <linux/types.h>

/* The most bytes of code that one run describes. */
#define BT_RUN_MAX	64

enum bt_kind {
	/* Edges: the branch at @from completed, and execution went to @to. */
	BT_TAKEN,
	BT_NOT_TAKEN,
	BT_JUMP,
	BT_CALL,
	BT_RETURN,
	BT_FAR,			/* far call or jump */
	BT_FAR_RETURN,
	BT_LAST_EDGE = BT_FAR_RETURN,

	/*
	 * The call or jump at @from reached @to through an indirect-branch
	 * thunk. @from is 0 if the trace does not tell which one did. The edges
	 * on the way are reported too, marked BT_INTO_THUNK and BT_IN_THUNK.
	 */
	BT_THUNK_CALL,
	BT_THUNK_JUMP,

	/*
	 * The conditional branch at @from was taken, to @to outside the CPU's IP
	 * filter. The code tells that and the trace does not, so it is no edge.
	 */
	BT_TAKEN_OUT,

	/* An interrupt, a fault or the start of tracing led to @to; @from is 0. */
	BT_ENTRY,

	/*
	 * Consecutive instructions ran, starting at @from. @to is a bitmap: bit
	 * n is set if one of them has its last byte at @from + n. A BT_RUN ends
	 * with a branch; after a BT_RUN_OPEN the next instruction was due.
	 * Every instruction that completed is in exactly one run.
	 */
	BT_RUN,
	BT_RUN_OPEN,
};

#define BT_KIND_MASK	0x0f
#define BT_INTO_THUNK	0x10	/* an edge whose target is such a thunk */
#define BT_IN_THUNK	0x20	/* an edge or run inside one */
#define BT_IN_IRQ	0x40	/* serves an interrupt, if the decoder tells contexts apart */

/* No decoder sets these: they mark what crosses the border of the user's filter. */
#define BT_FROM_OUTSIDE	0x100	/* kept only to name a caller */
#define BT_TO_OUTSIDE	0x200

struct bt_record {
	u64 from;
	u64 to;
	u64 count;
	u32 space;		/* tells apart user code that has one address; else 0 */
	u16 kind;		/* enum bt_kind, with the flags above */
};

/* Kernels live in the upper half of the addresses. */
static inline bool bt_is_user(u64 addr)
{
	return (s64)addr >= 0;
}

/* Why counts can be too low. Decoders report the first four. */
enum bt_loss {
	BT_LOSS_OVERFLOW,	/* the CPU dropped packets */
	BT_LOSS_NO_CODE,	/* the flow reached code that cannot be read */
	BT_LOSS_BAD_TRACE,	/* bad packets, or trace and code disagree */
	BT_LOSS_LOOP,		/* a loop of direct jumps ran, and its turns left no packet */
	BT_LOSS_FULL_BUFFER,
	BT_LOSS_FULL_TABLE,
	BT_LOSS_NMI,		/* a foreign NMI ran while tracing was off */
	BT_LOSS_HARDWARE,	/* the trace unit failed or was switched off */
	BT_LOSS_TEXT,		/* code may have changed unseen */
	BT_LOSS_TRACE_STOP,	/* a CPU ran into a TraceStop range */
	BT_LOSS_CONTEXT,	/* code ran that may be a task's or an interrupt's */
	BT_NR_LOSSES
};

#endif
