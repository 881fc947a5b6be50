/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ties our numbers to those in snapshots and captures, which every later release must read.
 * If one of these assertions fails, translate where snapshots are written and read.
 */
#ifndef BRTALLY_SNAPSHOT_FORMAT_H
#define BRTALLY_SNAPSHOT_FORMAT_H

#include <linux/build_bug.h>
#include <linux/types.h>

#include "../../uapi/brtally_snapshot.h"
#include "decode/pt_note.h"
#include "history/window.h"

#define BT_PINNED(name)	((int)BT_##name == (int)BRTALLY_##name)

static_assert(BT_PINNED(TAKEN) && BT_PINNED(NOT_TAKEN) && BT_PINNED(JUMP) && BT_PINNED(CALL) &&
	      BT_PINNED(RETURN) && BT_PINNED(FAR) && BT_PINNED(FAR_RETURN) &&
	      BT_PINNED(THUNK_CALL) && BT_PINNED(THUNK_JUMP) && BT_PINNED(TAKEN_OUT) &&
	      BT_PINNED(ENTRY) && BT_PINNED(RUN) && BT_PINNED(RUN_OPEN));
static_assert(BT_PINNED(END_AT_FREEZE) && BT_PINNED(END_AT_CALL) && BT_PINNED(END_AT_INTERRUPT));

/* Traces hold notes, and the note of a gap holds a loss. */
static_assert(BT_NOTE_MAGIC == 0xb && BT_NOTE_VALUE_BITS == 56 && BT_NOTE_SPACE == 1 &&
	      BT_NOTE_CONTEXT == 2 && BT_NOTE_MUTE == 3 && BT_NOTE_STRING == 4 &&
	      BT_NOTE_TASK_OUT == 5 && BT_NOTE_TASK_IN == 6 && BT_NOTE_MARKER == 7 &&
	      BT_NOTE_TEXT == 8 && BT_NOTE_GAP == 9 && BT_NOTE_PAUSE == 10);
static_assert(BT_LOSS_FULL_BUFFER == 4 && BT_LOSS_NMI == 6 && BT_LOSS_HARDWARE == 7 &&
	      BT_LOSS_TEXT == 8 && BT_LOSS_TRACE_STOP == 9);

/* The flags of a record's kind that snapshots keep. Bit n of BRTALLY_COUNT_* is entry n. */
#define BT_KEPT_FLAGS	{ BT_INTO_THUNK, BT_IN_THUNK, BT_FROM_OUTSIDE, BT_TO_OUTSIDE }

#endif
