/* SPDX-License-Identifier: GPL-2.0 */
/* One line of a history, before it is text. */
#ifndef BRTALLY_HISTORY_LINE_H
#define BRTALLY_HISTORY_LINE_H

#include <linux/types.h>

/* An address that is not known is 0. */
enum bt_line_type {
	BT_LINE_TAKEN,		/* these two: the conditional branch at @from */
	BT_LINE_NOT_TAKEN,
	BT_LINE_CALL,		/* these two: from @from to @to */
	BT_LINE_JUMP,		/* a tail call, or an indirect jump */
	BT_LINE_RETURN,		/* to @to */
	BT_LINE_INTERRUPT,	/* it struck at @from, and its handler is @to */
	BT_LINE_IRET,		/* to @to */
	BT_LINE_ENTER,		/* code that is not traced led to @to */
	BT_LINE_LEAVE,		/* to such code, which the trace does not tell */
	BT_LINE_PAUSE,		/* tracing was told to stop */
	BT_LINE_PTWRITE,	/* @to is the value */
	BT_LINE_LOOP,		/* the @from lines before ran @to times in all */

	/* No loop holds these. */
	BT_LINE_TASK,		/* @to is its PID, and @string its name */
	BT_LINE_MARKER,		/* @string */
	BT_LINE_GAP,		/* @to is an enum bt_loss, and @from the last address known */
	BT_LINE_RESUME,		/* at @to, after a gap or at the start */
	BT_LINE_END,		/* the history was trimmed at @from */
};

enum bt_context {
	BT_CONTEXT_TASK,
	BT_CONTEXT_SOFTIRQ,
	BT_CONTEXT_HARDIRQ,
	BT_CONTEXT_NMI,
	BT_CONTEXT_UNKNOWN,
};

#define BT_MAX_DEPTH	255

struct bt_line {
	u64 from, to;
	u64 tsc;		/* as in struct bt_event; for a loop, that of its last line */
	u64 version;
	const char *string;
	u8 type;		/* enum bt_line_type */
	u8 context;		/* enum bt_context */
	u8 depth;
	bool to_function;	/* @to is where a function begins */
};

#endif
