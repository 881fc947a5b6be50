// SPDX-License-Identifier: GPL-2.0
/*
 * TSC, TMA, CBR, MTC and CYC packets.  All derive from the TSC that the guest reads, which is
 * the host's.  It is read at most once for each branch or event, before the first packet.
 *
 * The emulated CPU is slow beside that clock, and the host may stop it at any time.  So only the
 * latest of the MTCs that fell due is sent, and a long silence is told as a stop of the clocks.
 */
#include "unit.h"

#define OP_CBR		0x03
#define OP_TSC		0x19
#define OP_MTC		0x59
#define OP_TMA		0x73

/* A power of two, so that decoders' fixed-point ratios of ticks to cycles are exact. */
#define CORE_BUS_RATIO	8
/* With the longest period of a real CPU, a TMA's 16 bits tell this many apart. */
#define MAX_MTC_STEP	127

static u64 crystal_at(u64 tsc)
{
	return tsc / BT_TSC_PER_CRYSTAL;
}

static u32 mtc_shift(const struct bt_cpu *cpu)
{
	return bt_field(cpu->rtit.ctl, CTL_MTC_FREQ);
}

static u64 cycles_at(const struct bt_timing *timing, u64 tsc)
{
	return (tsc - timing->origin) * CORE_BUS_RATIO / bt_tsc_bus_ratio;
}

static void read_clock(struct bt_cpu *cpu)
{
	cpu->timing.now = cpu_get_tsc(cpu->env) + cpu->env->tsc_offset;
	cpu->timing.fresh = true;
}

static void send_cyc_at(struct bt_cpu *cpu, u64 tsc)
{
	u64 threshold = BIT_ULL(bt_field(cpu->rtit.ctl, CTL_CYC_THRESH)) / 2;
	struct bt_timing *timing = &cpu->timing;
	u64 cycles, rest;
	u8 bytes[10];
	u32 len = 0;

	if (!(cpu->rtit.ctl & CTL_CYC_EN) || cpu->packet.overflow)
		return;
	cycles = cycles_at(timing, tsc) - timing->cycles_sent;
	if (!cycles || cycles < threshold)
		return;
	timing->cycles_sent += cycles;

	rest = cycles >> 5;
	bytes[len++] = cycles << 3 | !!rest << 2 | 3;
	for (; rest; rest >>= 7)
		bytes[len++] = rest << 1 | !!(rest >> 7);
	bt_packet_bytes(cpu, bytes, len);
}

void bt_timing_cyc(struct bt_cpu *cpu)
{
	send_cyc_at(cpu, cpu->timing.now);
}

void bt_timing_status(struct bt_cpu *cpu)
{
	u64 ctl = cpu->rtit.ctl, now;

	if (!cpu->timing.fresh)
		read_clock(cpu);
	now = cpu->timing.now;
	if (ctl & CTL_TSC_EN) {
		bt_timing_cyc(cpu);
		bt_packet_plain(cpu, OP_TSC, now, 7);
		if (ctl & CTL_MTC_EN)
			bt_packet_extended(cpu, OP_TMA, extract64(crystal_at(now), 0, 16) |
					   now % BT_TSC_PER_CRYSTAL << 24, 5);
	}
	bt_packet_extended(cpu, OP_CBR, CORE_BUS_RATIO, 2);
}

/* No cycles were counted from @stop until now. */
static void restart_clocks(struct bt_cpu *cpu, u64 stop)
{
	cpu->timing.origin += cpu->timing.now - stop;
	bt_timing_status(cpu);
}

void bt_timing_advance(struct bt_cpu *cpu)
{
	u64 before = cpu->timing.now, mtc, step;

	if (cpu->timing.fresh || cpu->packet.overflow)
		return;
	read_clock(cpu);
	if (!(cpu->rtit.ctl & CTL_MTC_EN))
		return;

	mtc = crystal_at(cpu->timing.now) >> mtc_shift(cpu);
	step = mtc - (crystal_at(before) >> mtc_shift(cpu));
	if (step > MAX_MTC_STEP) {
		restart_clocks(cpu, before);
	} else if (step) {
		send_cyc_at(cpu, (mtc << mtc_shift(cpu)) * BT_TSC_PER_CRYSTAL);
		bt_packet_plain(cpu, OP_MTC, mtc, 1);
	}
}

void bt_timing_start(struct bt_cpu *cpu)
{
	read_clock(cpu);
	cpu->timing.origin = cpu->timing.now;
	cpu->timing.cycles_sent = 0;
}

void bt_timing_wake(struct bt_cpu *cpu)
{
	u64 stop = cpu->timing.now;

	read_clock(cpu);
	restart_clocks(cpu, stop);
}
