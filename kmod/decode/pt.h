/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Intel PT decoder: trace bytes in, weighted records out.
 *
 * A decoder never allocates, sleeps or locks. Calls on one decoder must not
 * overlap. It keeps most counts to itself until bt_pt_flush().
 */
#ifndef BRTALLY_DECODE_PT_H
#define BRTALLY_DECODE_PT_H

#include <linux/types.h>

#include "record.h"

#define BT_PT_MAX_RANGES	4

/* The least memory for a decoder, and enough for a whole kernel's hot code. */
#define BT_PT_MIN_MEMORY	(32UL << 10)
#define BT_PT_DEFAULT_MEMORY	(12UL << 20)

struct bt_pt;

/* What the code at an address means for the context. */
enum bt_role {
	BT_ROLE_NONE,
	BT_ROLE_IRQ_ENTRY,	/* hardware interrupts or NMIs arrive here */
	BT_ROLE_TASK_WORK,	/* a call to it is a task's work, also on the way out of those */
	BT_ROLE_IRQ_EXIT,	/* a return to it from such work is the rest of the way out */
};

/* What a tap learns between the records. The comments give its @ip. */
enum bt_pt_turn {
	BT_TURN_PACKET,		/* the next edge or entry is the one that this packet tells of */
	BT_TURN_HOP,		/* the next edge, if any, is a direct one that has no packet */
	BT_TURN_STRUCK,		/* an interrupt, or the end of tracing, comes here */
	BT_TURN_OFF,		/* tracing ends, or is still off */
	BT_TURN_RESUMED,	/* the flow is here, and the way there is unknown */
	BT_TURN_LOSS,		/* plus an enum bt_loss; the last address known, or 0 */
};

/*
 * What virtual machines ran is skipped, unless @follow_guests is set or the first
 * sync point lies in one, which shows that the trace was made for that guest.
 */
struct bt_pt_config {
	/*
	 * Copies up to @size bytes of code at @ip to @buf, and returns how
	 * many. It returns fewer only where readable code ends.
	 */
	size_t (*read_code)(void *ctx, u64 ip, u8 *buf, size_t size);
	/* Optional: the same for the user code that a BT_NOTE_SPACE has announced. */
	size_t (*read_user_code)(void *ctx, u16 space, u64 ip, u8 *buf, size_t size);
	/*
	 * Optional: with it, records are marked BT_IN_IRQ, and the trace must have a
	 * BT_NOTE_CONTEXT and a BT_NOTE_MUTE where it starts. After a loss, code gives
	 * no records until its context shows again.
	 */
	enum bt_role (*role)(u64 ip);
	/* Adds @record->count to the total of the record with that key. */
	void (*count)(void *ctx, const struct bt_record *record);
	/* Optional: with it, every step is walked, and records come singly and in order. */
	void (*tap)(void *ctx, enum bt_pt_turn turn, u64 ip);
	void *ctx;

	u32 errata;			/* from bt_pt_errata() */
	bool no_ret_compression;	/* DisRETC is known to be set */
	bool cr3_filter;		/* a write to CR3 can end tracing */
	bool follow_guests;		/* see below */
	bool host_only;			/* skip guests, wherever the first sync point lies */
	bool no_step_cache;		/* walk every step: slow, with the same result */
	unsigned int nr_ranges;		/* the IP filter, if any */
	struct {
		u64 first, last;
	} ranges[BT_PT_MAX_RANGES];
};

struct bt_pt_stats {
	u64 loss[BT_NR_LOSSES];
	u64 bytes;		/* consumed */
	u64 skipped_bytes;	/* of those, passed over before a sync point; not zeros */
	u64 phrase_bytes;	/* of those, taken a whole phrase at a time */
	u64 misses;		/* steps that the cache did not hold */
	u64 evictions;		/* times the cache was emptied for want of room */
	/* The latest BT_LOSS_NO_CODE or BT_LOSS_BAD_TRACE, for bug reports. */
	const char *error;
	u64 error_offset;
	u64 error_ip;
};

/* The errata of an Intel CPU; none for one that is not known. */
u32 bt_pt_errata(unsigned int family, unsigned int model, unsigned int stepping);

/*
 * Sets up a decoder in @size bytes at @memory, which must be zeroed and aligned
 * to a cache line. Returns NULL if @size is below BT_PT_MIN_MEMORY.
 */
struct bt_pt *bt_pt_init(void *memory, size_t size, const struct bt_pt_config *config);

/*
 * The calls below that take a @budget subtract the work they do from it, and
 * return soon after it reaches 0; call them again to go on. A unit is about
 * the work of one cached step, some 10 ns. Any positive budget makes progress.
 */

/*
 * Decodes the next @size bytes of the trace, which may be cut anywhere, and
 * returns how many it consumed: all, unless the budget ran out, and then perhaps
 * none. The next call must go on from there. Once the packets that disable tracing
 * are consumed, no code that ran before is read again.
 */
size_t bt_pt_decode(struct bt_pt *pt, const u8 *trace, size_t size, long *budget);

/*
 * Reports all counts so far. Returns true when done; the cache stays warm. If the
 * trace so far leaves tracing enabled, its last edge waits for the next packet or
 * for bt_pt_end(), since an overflow or an abort can still cast doubt on it.
 */
bool bt_pt_flush(struct bt_pt *pt, long *budget);

/*
 * The code in [@first, @last] differs for the trace that follows. Takes constant
 * time: later calls do the work, and lose no count. It is cheap for a range of a
 * few bytes whose neighbourhood the decoder has not read.
 */
void bt_pt_code_changed(struct bt_pt *pt, u64 first, u64 last);

/*
 * The trace ends here. Counts what its last packets prove, and makes the decoder
 * look for a sync point in whatever follows. It does not count a loss.
 */
void bt_pt_end(struct bt_pt *pt);

/*
 * The instruction at @ip runs at each task switch, so that an interrupt taken
 * before it may return to another task than the one it struck.
 */
void bt_pt_set_switch_ip(struct bt_pt *pt, u64 ip);

/* Takes the payload of a note as if it came next in the trace, all of which must be decoded. */
void bt_pt_note(struct bt_pt *pt, u64 payload);

/* The caller may zero these. */
struct bt_pt_stats *bt_pt_stats(struct bt_pt *pt);

#endif
