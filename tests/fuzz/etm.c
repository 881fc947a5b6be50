// SPDX-License-Identifier: GPL-2.0
/*
 * Arm trace. The frames and the packets must not depend on where the input is cut. The
 * decoder's cached path must agree with the plain walker, and keep near its budget.
 *
 * An input is a header and a body. The body is frames, or packets, or code and a trace, or
 * damage to do to a simulated program and its trace, which gets much deeper than chance would.
 */
#include <assert.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <stdlib.h>

#include "../kunit/etm_sim.h"
#include "decode/etm/frame.h"
#include "decode/etm/reader.h"
#include "target.h"

#define MAX_OVERRUN	1500
#define MAX_RAW_SIZE	4096

enum { FRAMES, PACKETS, RAW, DAMAGE, NR_MODES };

struct header {
	u8 mode;
	u8 size;		/* of raw code, or of the simulation */
	u16 unit;		/* or the seed of the simulation */
	u16 manner;
};

static struct etm_sim sim;
static struct etm_rig cached, plain;

static struct bt_etm_regs regs_of(u16 bits)
{
	static const struct bt_etm_regs units[] = {
		{ ETM_V4(0) }, { ETM_V4(6) }, { ETM_V4(5), .m_profile = true }, { ETM_ETE(3) },
	};
	struct bt_etm_regs regs = units[bits & 3];

	regs.configr = (bits & BIT(2) ? ETM_RS : 0) | (bits & BIT(3) ? ETM_COND | ETM_DATA : 0) |
		       (bits & BIT(4) ? ETM_LOADS_P0 | ETM_STORES_P0 : 0);
	regs.idr0 = ETM_IDR0 ^ (bits & BIT(5) ? ETM_COMMOPT | ETM_COMMTRANS : 0);
	regs.idr2 = bits & BIT(6) ? ETM_IDR2 | ETM_WFXMODE : 0;
	regs.idr8 = bits & BIT(7) ? (bits & BIT(15) ? U32_MAX : bits >> 8) : 0;
	return regs;
}

static void mix(u64 *digest, u64 value)
{
	*digest = rol64(*digest ^ value, 23) * GOLDEN_RATIO_64;
}

static void take_stream(void *digest, u8 id, const u8 *bytes, size_t size)
{
	assert(size && id && id < BT_FRAME_NR_IDS);
	while (size--)
		mix(digest, id << 8 | *bytes++);
}

static void take_gap(void *digest)
{
	mix(digest, U64_MAX);
}

static u64 digest_frames(const struct header *header, const u8 *body, size_t size, size_t cut)
{
	u64 digest = 0;
	struct bt_frames frames = {
		.take = take_stream, .gap = take_gap, .ctx = &digest, .from_port = header->unit & 1,
	};

	for (size_t at = 0; at < size; at += cut)
		bt_frames_feed(&frames, body + at, min(cut, size - at));
	mix(&digest, bt_frames_end(&frames));
	return digest;
}

static void mix_packet(u64 *digest, const struct bt_etm_packet *p)
{
	const u64 fields[] = { p->offset, p->value, p->address, p->atoms, p->count, p->cycles,
			       p->context_id, p->vmid, p->keys[0], p->keys[1], p->has, p->type };

	assert(p->type < BT_ETM_NR_TYPES);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		mix(digest, fields[i]);
}

static u64 digest_packets(const struct header *header, const u8 *body, size_t size, size_t cut)
{
	const struct bt_etm_regs regs = regs_of(header->unit);
	struct bt_etm_reader reader;
	struct bt_etm_packet packet;
	struct bt_etm_unit unit;
	u8 sync[BT_ETM_MAX_PACKET];
	u64 digest = 0;

	bt_etm_unit_init(&unit, &regs);
	bt_etm_reader_init(&reader, &unit);
	if (header->size)
		bt_etm_read(&reader, &packet, sync, etm_assemble(sync, "A"));
	for (size_t at = 0; at < size;) {
		at += bt_etm_read(&reader, &packet, body + at, min(cut, size - at));
		if (packet.type)
			mix_packet(&digest, &packet);
	}
	bt_etm_reader_end(&reader, &packet);
	mix_packet(&digest, &packet);
	return digest;
}

/* The code is at 0x1000 and the flow starts there, so that short addresses reach all of it. */
static void take_raw(const struct header *header, const u8 *body, size_t size)
{
	static const char *const starts[] = { "S W @1000", "S X @1000", "S X @1001" };
	const char *script = starts[header->mode / NR_MODES % ARRAY_SIZE(starts)];
	size_t start = etm_assemble(sim.trace, script);
	size_t code_size = min_t(size_t, header->size, size);

	size = min_t(size_t, size - code_size, MAX_RAW_SIZE);
	memcpy(sim.code, body, code_size);
	memcpy(sim.trace + start, body + code_size, size);
	sim.input = (struct etm_input){
		.regs = regs_of(header->unit), .base = 0x1000, .code = sim.code,
		.code_size = code_size, .trace_size = start + size,
	};
}

/* Each three bytes overwrite one: of the code if the place is odd, else of the trace. */
static void take_damage(const struct header *header, const u8 *body, size_t size)
{
	etm_simulate(&sim, header->unit, header->size * 16);
	for (size_t at = 0; at + 3 <= size; at += 3) {
		u16 place = get_unaligned_le16(body + at);
		u8 *victim = place & 1 ? &sim.code[place / 2 % sizeof(sim.code)] :
					 &sim.trace[place / 2 % sim.input.trace_size];

		*victim = body[at + 2];
	}
}

static void check_flow(const struct header *header)
{
	/* A copy of its own size shows reads past the end. */
	u8 *trace = malloc(sim.input.trace_size);

	sim.input.trace = memcpy(trace, sim.trace, sim.input.trace_size);
	etm_rig_decode(&plain, &sim.input, (struct pt_manner){ .plain = true });
	etm_rig_decode(&cached, &sim.input, pt_random_manner(header->manner));
	free(trace);
	assert(etm_rigs_agree(&cached, &plain));
	assert(cached.worst_overrun <= MAX_OVERRUN);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const u8 *body = data + sizeof(struct header);
	struct header header;
	size_t cut;

	if (size <= sizeof(header))
		return 0;
	memcpy(&header, data, sizeof(header));
	size -= sizeof(header);
	cut = 1 + header.manner % 40;
	switch (header.mode % NR_MODES) {
	case FRAMES:
		assert(digest_frames(&header, body, size, size) ==
		       digest_frames(&header, body, size, cut));
		break;
	case PACKETS:
		assert(digest_packets(&header, body, size, size) ==
		       digest_packets(&header, body, size, cut));
		break;
	default:
		(header.mode % NR_MODES == RAW ? take_raw : take_damage)(&header, body, size);
		check_flow(&header);
	}
	return 0;
}
