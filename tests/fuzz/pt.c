// SPDX-License-Identifier: GPL-2.0
/*
 * The PT decoder's cached path must agree with the plain walker on any code and trace,
 * however they are cut up, and must keep near its budget. A window's ordered events
 * must sum to the same counts, and its history must be sound text.
 *
 * An input is a header and a body. The body is either code and a trace, or damage to do
 * to a simulated program and its trace, which gets much deeper than chance would.
 */
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <stdlib.h>

#include "../kunit/history_rig.h"
#include "../kunit/pt_sim.h"
#include "target.h"

#define MAX_OVERRUN	1000
#define MAX_RAW_SIZE	4096

#define RAW		BIT(0)
#define OVERFLOWS	BIT(1)
#define NO_COMPRESSION	BIT(2)
#define CR3_FILTER	BIT(3)
#define FOLLOW_GUESTS	BIT(4)
#define IP_FILTER	BIT(5)
#define HISTORY		BIT(6)

struct header {
	u8 flags;
	u8 size;		/* of raw code, or of the simulation */
	u16 errata;
	u16 program;
	u16 manner;
};

static struct pt_sim sim;
static struct pt_rig cached, plain;
static struct history_rig history;

/* The code is at 0x1000 and the flow starts there, so that 16-bit IPs reach all of it. */
static void take_raw(const struct header *header, const u8 *body, size_t size)
{
	static const u8 start[] = "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82"
				  "\x3d\x00\x10\x02\x23";
	size_t code_size = min_t(size_t, header->size, size);

	size = min_t(size_t, size - code_size, MAX_RAW_SIZE);
	memcpy(sim.code, body, code_size);
	memcpy(sim.trace, start, sizeof(start));
	memcpy(sim.trace + sizeof(start), body + code_size, size);
	sim.input = (struct pt_input){
		.base = 0x1000, .code = sim.code, .code_size = code_size,
		.trace = sim.trace, .trace_size = sizeof(start) + size,
		.switch_ip = 0x1000 + header->program,
	};
}

/* Each three bytes overwrite one: of the code if the place is odd, else of the trace. */
static void take_damage(const struct header *header, const u8 *body, size_t size)
{
	pt_simulate(&sim, header->program, header->size * 16, header->flags & OVERFLOWS);
	for (; size >= 3; body += 3, size -= 3) {
		u16 place = get_unaligned_le16(body);

		if (place & 1)
			sim.code[place / 2 % sim.input.code_size] = body[2];
		else
			sim.trace[place / 2 % sim.input.trace_size] = body[2];
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bt_pt_config *config = &sim.input.config;
	struct header header;
	u8 *trace;

	if (size < sizeof(header))
		return 0;
	memcpy(&header, data, sizeof(header));
	(header.flags & RAW ? take_raw : take_damage)(&header, data + sizeof(header),
						      size - sizeof(header));
	config->errata = header.errata;
	config->no_ret_compression |= !!(header.flags & NO_COMPRESSION);
	config->cr3_filter = header.flags & CR3_FILTER;
	config->follow_guests = header.flags & FOLLOW_GUESTS;
	config->host_only = header.flags & HISTORY;
	config->nr_ranges = !!(header.flags & IP_FILTER);
	config->ranges[0].first = sim.input.base;
	config->ranges[0].last = sim.input.base + sim.input.code_size / 2;

	/* Only what came twice before is taken as phrases. */
	sim.input.nr_encores = header.flags & HISTORY ? 0 : 2;

	/* A copy of its own size shows reads past the end. */
	trace = malloc(sim.input.trace_size);
	sim.input.trace = memcpy(trace, sim.trace, sim.input.trace_size);
	pt_rig_decode(&plain, &sim.input, (struct pt_manner){ .plain = true });
	pt_rig_decode(&cached, &sim.input, pt_random_manner(header.manner));
	if (header.flags & HISTORY) {
		history_rig_start(&history, &sim.input);
		history.window.ending = header.manner % 3;
		if (history_check_counts(&history, &plain) || history_check_text(&history))
			abort();
	}
	free(trace);
	if (!pt_rigs_agree(&cached, &plain) || cached.worst_overrun > MAX_OVERRUN)
		abort();
	return 0;
}
