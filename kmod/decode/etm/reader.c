// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#include "reader.h"

/* What follows the zeros of a packet whose header is 0. */
#define END_DISCARD	0x03
#define END_OVERFLOW	0x05
#define END_ASYNC	0x80
/* No other packets make this many zeros in a row. */
#define ASYNC_ZEROS	11

void bt_etm_reader_init(struct bt_etm_reader *reader, const struct bt_etm_unit *unit)
{
	memset(reader, 0, sizeof(*reader));
	bt_etm_parser_init(&reader->parser, unit);
}

static u8 trailing_zeros(const u8 *packets, size_t size)
{
	u8 nr = 0;

	while (!packets[--size])
		nr++;
	return nr;
}

void bt_etm_reader_pass(struct bt_etm_reader *reader, const u8 *bytes, size_t size)
{
	reader->nr_zeros_before = trailing_zeros(bytes, size);
	reader->offset += size;
}

static void set(struct bt_etm_packet *packet, u8 type, u64 offset)
{
	*packet = (struct bt_etm_packet){ .type = type, .offset = offset };
}

static void report_skipped(const struct bt_etm_reader *reader, struct bt_etm_packet *packet)
{
	set(packet, BT_ETM_NOT_SYNC, reader->start);
	packet->value = reader->nr_skipped;
}

/* Returns false if @byte is to be read again, after a packet for what came before it. */
static bool take_end(struct bt_etm_reader *reader, struct bt_etm_packet *packet, u8 byte)
{
	u64 offset = reader->offset - reader->nr_zeros;
	u8 type = BT_ETM_BAD_SEQUENCE;

	if (byte == END_ASYNC && reader->nr_zeros == ASYNC_ZEROS) {
		bool skipped = !reader->synced && offset > reader->start;

		reader->synced = true;
		if (skipped) {
			report_skipped(reader, packet);
			return false;
		}
		type = BT_ETM_ASYNC;
	} else if (!reader->synced) {
		reader->nr_skipped++;
		type = BT_ETM_NO_PACKET;
	} else if (byte == END_ASYNC && reader->nr_zeros_before + reader->nr_zeros >= ASYNC_ZEROS) {
		/* The packet before was cut short, and took the first zeros for its own. */
		reader->nr_zeros = ASYNC_ZEROS;
		set(packet, BT_ETM_BAD_SEQUENCE, reader->offset - ASYNC_ZEROS);
		return false;
	} else if (reader->nr_zeros == 1 && byte == END_DISCARD) {
		type = BT_ETM_DISCARD;
	} else if (reader->nr_zeros == 1 && byte == END_OVERFLOW) {
		type = BT_ETM_OVERFLOW;
	}
	if (type)
		set(packet, type, offset);
	reader->nr_zeros = 0;
	reader->nr_zeros_before = 0;
	return true;
}

/* Takes zeros and the byte after them; or anything, until an A-sync is found. */
static size_t take_zeros(struct bt_etm_reader *reader, struct bt_etm_packet *packet,
			 const u8 *bytes, size_t size)
{
	size_t taken;

	packet->type = BT_ETM_NO_PACKET;
	for (taken = 0; taken < size && !packet->type; taken++, reader->offset++) {
		if (!bytes[taken])
			reader->nr_zeros += reader->nr_zeros < ASYNC_ZEROS;
		else if (!take_end(reader, packet, bytes[taken]))
			break;
	}
	return taken;
}

static size_t take_packet(struct bt_etm_reader *reader, struct bt_etm_packet *packet,
			  const u8 *bytes, size_t size)
{
	size_t carried = reader->nr_carried, whole;

	size = min(size, sizeof(reader->carry) - carried);
	if (carried) {
		memcpy(reader->carry + carried, bytes, size);
		bytes = reader->carry;
	}
	whole = bt_etm_parse(&reader->parser, packet, bytes, carried + size);
	if (!whole) {
		if (!carried)
			memcpy(reader->carry, bytes, size);
		reader->nr_carried += size;
		reader->offset += size;
		packet->type = BT_ETM_NO_PACKET;
		return size;
	}
	reader->nr_carried = 0;
	reader->offset -= carried;
	packet->offset = reader->offset;
	bt_etm_reader_pass(reader, bytes, whole);
	return whole - carried;
}

size_t bt_etm_read(struct bt_etm_reader *reader, struct bt_etm_packet *packet, const u8 *bytes,
		   size_t size)
{
	if (reader->nr_carried || (*bytes && bt_etm_between_packets(reader)))
		return take_packet(reader, packet, bytes, size);
	return take_zeros(reader, packet, bytes, size);
}

void bt_etm_reader_end(struct bt_etm_reader *reader, struct bt_etm_packet *packet)
{
	if (!reader->synced && reader->offset > reader->start)
		report_skipped(reader, packet);
	else
		set(packet, reader->nr_carried ? BT_ETM_INCOMPLETE : BT_ETM_NO_PACKET,
		    reader->offset - reader->nr_carried);
	reader->parser.state = (struct bt_etm_state){};
	reader->start = reader->offset;
	reader->nr_skipped = 0;
	reader->synced = false;
	reader->nr_zeros = 0;
	reader->nr_zeros_before = 0;
	reader->nr_carried = 0;
}

const char *bt_etm_fault(const struct bt_etm_packet *packet)
{
	switch (packet->type) {
	case BT_ETM_NOT_SYNC:
		return packet->value ? "bytes before the first sync point" : NULL;
	case BT_ETM_INCOMPLETE:
		return "the trace ends within a packet";
	case BT_ETM_RESERVED:
	case BT_ETM_BAD_SEQUENCE:
		return "bytes that are no packet";
	default:
		return NULL;
	}
}
