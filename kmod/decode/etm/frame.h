/* SPDX-License-Identifier: GPL-2.0 */
/* CoreSight frames: 16 bytes each, which interleave the streams of several trace IDs. */
#ifndef BRTALLY_DECODE_ETM_FRAME_H
#define BRTALLY_DECODE_ETM_FRAME_H

#include <linux/types.h>

#define BT_FRAME_SIZE		16
/* Sources have the IDs from 1 to below this. The others mark padding and events. */
#define BT_FRAME_NR_IDS		0x70

/* Zero this, and set the first four members. */
struct bt_frames {
	/* Takes the next bytes of the stream with @id. */
	void (*take)(void *ctx, u8 id, const u8 *bytes, size_t size);
	/* Trace of any ID is missing here. */
	void (*gap)(void *ctx);
	void *ctx;
	/* From a trace port: frames begin after a sync pattern, not at the first byte. */
	bool from_port;

	bool aligned;
	u8 id;
	u8 nr_gathered;
	u8 gathered[BT_FRAME_SIZE];	/* a frame that is not whole yet */
	u32 recent;			/* the last four bytes from the port */
	unsigned int nr_held;
	u8 held[1024];			/* bytes of @id, so that @take gets many at once */
};

/*
 * Unpacks the next @size bytes, which may be cut anywhere, in time proportional to
 * @size. Before it returns, @take has had all that whole frames hold.
 */
void bt_frames_feed(struct bt_frames *frames, const u8 *bytes, size_t size);

/* What follows does not continue what came before. Returns false if that ended in a frame. */
bool bt_frames_end(struct bt_frames *frames);

#endif
