/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notes: what the driver knows and the CPU does not, written into the trace while
 * tracing is off. They keep their place among the packets, however late those are
 * decoded. A note is the payload of an MNT packet, which other decoders pass over.
 */
#ifndef BRTALLY_DECODE_PT_NOTE_H
#define BRTALLY_DECODE_PT_NOTE_H

#include <linux/bits.h>
#include <linux/types.h>

#define BT_NOTE_OPCODE		{ 0x02, 0xc3, 0x88 }
#define BT_NOTE_SIZE		11

#define BT_NOTE_MAGIC		0xbULL
#define BT_NOTE_VALUE_BITS	56

/* The comments give each note's value. */
enum bt_note {
	BT_NOTE_NONE,		/* an MNT packet of the CPU's own */
	BT_NOTE_SPACE,		/* the address space of user code from here on; 0 if unknown */
	BT_NOTE_CONTEXT,	/* BT_NOTE_IN_*: where tracing starts next */
	BT_NOTE_MUTE,		/* 1 if what runs from here on is not to be counted, else 0 */

	/* For the ordered history alone. */
	BT_NOTE_STRING,		/* seven more bytes, the first lowest, of the next note's string */
	BT_NOTE_TASK_OUT,	/* the PID of the task that ran up to here, named by the string */
	BT_NOTE_TASK_IN,	/* likewise for the one that runs next */
	BT_NOTE_MARKER,		/* nothing; the string is what the user wrote */
	BT_NOTE_TEXT,		/* the version of kernel text that the trace up to here ran */
	BT_NOTE_GAP,		/* an enum bt_loss: code ran untraced here */
	BT_NOTE_PAUSE,		/* nothing; tracing was told to stop here, within a task */
};

#define BT_NOTE_IN_IRQS		GENMASK(1, 0)	/* how many interrupts are being served */
#define BT_NOTE_IN_UNKNOWN	BIT(2)		/* what they struck may be an interrupt too */

static inline u64 bt_note_payload(enum bt_note note, u64 value)
{
	return (BT_NOTE_MAGIC << 4 | note) << BT_NOTE_VALUE_BITS | value;
}

static inline enum bt_note bt_note_of(u64 payload)
{
	payload >>= BT_NOTE_VALUE_BITS;
	return payload >> 4 == BT_NOTE_MAGIC ? payload & 0xf : BT_NOTE_NONE;
}

static inline u64 bt_note_value(u64 payload)
{
	return payload & GENMASK_ULL(BT_NOTE_VALUE_BITS - 1, 0);
}

#endif
