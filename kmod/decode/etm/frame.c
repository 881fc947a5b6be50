// SPDX-License-Identifier: GPL-2.0
/*
 * In a frame, odd bytes are data. An even byte is data if its bit 0 is clear, and
 * else a new ID. The last byte has one bit for each even byte: the true bit 0 of
 * data, or whether an ID applies only after the next byte.
 */
#include <linux/string.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#include "frame.h"

#define PAYLOAD_SIZE	(BT_FRAME_SIZE - 1)
#define EVEN_BYTES	0x0001000100010001ULL

/* No frame has these at an even offset, since the ID 0x7f is reserved. */
#define FULL_SYNC	0x7fffffffU
#define HALF_SYNC	0x7fff
/* Linux marks lost trace with a frame of full syncs. */
#define TWO_SYNCS	((u64)FULL_SYNC << 32 | FULL_SYNC)

static void deliver(struct bt_frames *frames)
{
	if (frames->nr_held && frames->id && frames->id < BT_FRAME_NR_IDS)
		frames->take(frames->ctx, frames->id, frames->held, frames->nr_held);
	frames->nr_held = 0;
}

static void set_id(struct bt_frames *frames, u8 id)
{
	if (id != frames->id)
		deliver(frames);
	frames->id = id;
}

static void note_gap(struct bt_frames *frames)
{
	set_id(frames, 0);
	frames->gap(frames->ctx);
}

static noinline void unpack_mixed(struct bt_frames *frames, const u8 *frame)
{
	u8 flags = frame[PAYLOAD_SIZE];

	for (unsigned int i = 0; i < PAYLOAD_SIZE; i += 2, flags >>= 1) {
		bool is_id = frame[i] & 1;

		if (!is_id)
			frames->held[frames->nr_held++] = frame[i] | (flags & 1);
		else if (!(flags & 1))
			set_id(frames, frame[i] >> 1);
		if (i + 1 < PAYLOAD_SIZE)
			frames->held[frames->nr_held++] = frame[i + 1];
		if (is_id)
			set_id(frames, frame[i] >> 1);
	}
}

/* Moves each of four bits to the even byte that it belongs to. */
static __always_inline u64 spread(u64 bits)
{
	return bits * 0x0000200040008001ULL & EVEN_BYTES;
}

static __always_inline void unpack(struct bt_frames *frames, const u8 *frame)
{
	u64 low = get_unaligned_le64(frame), high = get_unaligned_le64(frame + 8);
	u8 *to;

	if (frames->nr_held > sizeof(frames->held) - BT_FRAME_SIZE)
		deliver(frames);
	if (likely(!((low | high) & EVEN_BYTES))) {
		to = frames->held + frames->nr_held;
		frames->nr_held += PAYLOAD_SIZE;
		put_unaligned_le64(low | spread(high >> 56 & 0xf), to);
		put_unaligned_le64(high | spread(high >> 60), to + 8);
	} else if (low == TWO_SYNCS && high == TWO_SYNCS) {
		note_gap(frames);
	} else {
		unpack_mixed(frames, frame);
	}
}

static void gather(struct bt_frames *frames, u8 byte)
{
	frames->gathered[frames->nr_gathered++] = byte;
	if (frames->nr_gathered == BT_FRAME_SIZE) {
		frames->nr_gathered = 0;
		unpack(frames, frames->gathered);
	}
}

/* A port sends full syncs between frames, and half syncs between any two halfwords. */
static void take_from_port(struct bt_frames *frames, u8 byte)
{
	frames->recent = frames->recent >> 8 | (u32)byte << 24;
	if (frames->recent == FULL_SYNC) {
		if (frames->aligned && frames->nr_gathered != sizeof(u32) - 1)
			note_gap(frames);
		frames->aligned = true;
		frames->nr_gathered = 0;
	} else if (frames->recent >> 16 == HALF_SYNC && frames->nr_gathered % 2) {
		frames->nr_gathered--;
	} else if (frames->aligned) {
		gather(frames, byte);
	}
}

void bt_frames_feed(struct bt_frames *frames, const u8 *bytes, size_t size)
{
	const u8 *end = bytes + size;

	while (bytes < end) {
		if (frames->from_port) {
			take_from_port(frames, *bytes++);
		} else if (frames->nr_gathered || end - bytes < BT_FRAME_SIZE) {
			gather(frames, *bytes++);
		} else {
			unpack(frames, bytes);
			bytes += BT_FRAME_SIZE;
		}
	}
	deliver(frames);
}

bool bt_frames_end(struct bt_frames *frames)
{
	/* Zeros are padding. */
	bool whole = !memchr_inv(frames->gathered, 0, frames->nr_gathered);

	frames->aligned = false;
	frames->id = 0;
	frames->nr_gathered = 0;
	frames->recent = 0;
	return whole;
}
