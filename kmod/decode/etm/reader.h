/* SPDX-License-Identifier: GPL-2.0 */
/* Packets from a stream that is cut anywhere, may begin anywhere, and may be damaged. */
#ifndef BRTALLY_DECODE_ETM_READER_H
#define BRTALLY_DECODE_ETM_READER_H

#include <linux/types.h>

#include "packet.h"

struct bt_etm_reader {
	struct bt_etm_parser parser;
	u64 offset;			/* of the next byte */
	u64 start;			/* the offset at which this stretch of stream began */
	u64 nr_skipped;			/* bytes since then that are not 0, until @synced */
	bool synced;
	/* These two count no further than an A-sync needs. */
	u8 nr_zeros;			/* since the last packet */
	u8 nr_zeros_before;		/* that ended that packet */
	u8 nr_carried;
	u8 carry[BT_ETM_MAX_PACKET];	/* the start of a packet that was cut off */
};

void bt_etm_reader_init(struct bt_etm_reader *reader, const struct bt_etm_unit *unit);

/*
 * Reads from @size bytes, which is not 0, up to the end of the next packet, and
 * returns how many it took. The type is BT_ETM_NO_PACKET if it took all and found none.
 *
 * After bytes that are no packet it goes on with the next byte, so what it finds
 * before the next A-sync is in doubt. More zeros than an A-sync has are padding.
 */
size_t bt_etm_read(struct bt_etm_reader *reader, struct bt_etm_packet *packet, const u8 *bytes,
		   size_t size);

/*
 * The stream ends, and what follows needs an A-sync. @packet tells what is left
 * over: BT_ETM_NO_PACKET, BT_ETM_NOT_SYNC or BT_ETM_INCOMPLETE.
 */
void bt_etm_reader_end(struct bt_etm_reader *reader, struct bt_etm_packet *packet);

/* Why @packet stands for lost trace, or NULL. */
const char *bt_etm_fault(const struct bt_etm_packet *packet);

static inline bool bt_etm_between_packets(const struct bt_etm_reader *reader)
{
	return reader->synced && !reader->nr_zeros && !reader->nr_carried;
}

/* The caller has parsed these whole packets itself, of which there is at least one. */
void bt_etm_reader_pass(struct bt_etm_reader *reader, const u8 *bytes, size_t size);

#endif
