// SPDX-License-Identifier: GPL-2.0
/*
 * TSC and MTC packets tell the time exactly. Between them, CYC packets count the core's
 * cycles, whose length CBR gives only roughly.
 */
#include <linux/bits.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/types.h>

#include "pt_time.h"

#define TMA_SIZE	7	/* one that SKZ84 corrupted is longer */
#define TMA_CTC		GENMASK(15, 0)
#define TMA_FAST_SHIFT	24
#define TMA_FAST	GENMASK(8, 0)
#define MTC_BITS	8
#define MAX_MTC_PERIOD	15

static u64 cycles_time(const struct bt_pt_time *time, const struct bt_pt_clock *clock)
{
	return time->cycles_base +
	       (time->ratio ? time->cycles * clock->nominal_ratio / time->ratio : 0);
}

static void count_cycles_from(struct bt_pt_time *time, u64 tsc)
{
	time->cycles_base = tsc;
	time->cycles = 0;
}

static u64 ctc_time(const struct bt_pt_time *time, const struct bt_pt_clock *clock, u64 ticks)
{
	return time->base + ticks * clock->tsc_ticks / clock->ctc_ticks;
}

/* These return the time that the packet tells, or 0. */

static u64 take_tsc(struct bt_pt_time *time, u64 tsc)
{
	time->base = tsc;
	time->ctc_mask = 0;
	time->next_mtc = 0;
	count_cycles_from(time, tsc);
	return tsc;
}

static u64 take_mtc(struct bt_pt_time *time, const struct bt_pt_clock *clock, u8 payload)
{
	unsigned int period = min_t(unsigned int, clock->mtc_period, MAX_MTC_PERIOD);
	u32 ctc = payload << period, mask = BIT(period + MTC_BITS) - 1;
	u64 tsc;

	if (!time->ctc_mask || !clock->tsc_ticks || !clock->ctc_ticks)
		return 0;
	time->ctc_ticks += (ctc - time->ctc) & time->ctc_mask & mask;
	time->ctc = ctc;
	time->ctc_mask = mask;
	time->next_mtc = ctc_time(time, clock, time->ctc_ticks + BIT(period));
	tsc = ctc_time(time, clock, time->ctc_ticks);
	/* Without a CYC of its own, the next CYC counts from before this packet. */
	if (time->after_cyc)
		count_cycles_from(time, tsc);
	return tsc;
}

static u64 take_cyc(struct bt_pt_time *time, const struct bt_pt_clock *clock, u64 cycles)
{
	if (!time->tsc)
		return 0;
	time->cycles += cycles;
	/* A time that ran ahead could not be taken back. */
	return min(cycles_time(time, clock), time->next_mtc ?: U64_MAX);
}

void bt_pt_time_update(struct bt_pt_time *time, const struct bt_pt_clock *clock,
		       const struct bt_pt_packet *packet)
{
	u64 tsc = 0;

	switch (packet->type) {
	case BT_PT_PAD:
		return;
	case BT_PT_TSC:
		tsc = take_tsc(time, packet->payload);
		break;
	case BT_PT_TMA:
		if (!time->tsc || time->ctc_mask || packet->size != TMA_SIZE)
			break;
		time->base -= min_t(u64, time->base, packet->payload >> TMA_FAST_SHIFT & TMA_FAST);
		time->ctc_ticks = 0;
		time->ctc = packet->payload & TMA_CTC;
		time->ctc_mask = TMA_CTC;
		break;
	case BT_PT_MTC:
		tsc = take_mtc(time, clock, packet->payload);
		break;
	case BT_PT_CBR:
		count_cycles_from(time, cycles_time(time, clock));
		time->ratio = packet->payload;
		break;
	case BT_PT_CYC:
		tsc = take_cyc(time, clock, packet->payload);
		break;
	}
	time->after_cyc = packet->type == BT_PT_CYC;
	time->tsc = max(time->tsc, tsc);
}
