/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace unit is told to trace, and with which packets. */
#ifndef BRTALLY_HW_PROGRAM_H
#define BRTALLY_HW_PROGRAM_H

#include <linux/range.h>
#include <linux/types.h>

/* RTIT_CTL has fields for this many. */
#define BT_MAX_RANGES	4

/* Switches, and periods as RTIT_CTL encodes them. */
struct bt_packets {
	u8 ret_compression;
	u8 tsc;
	u8 mtc, mtc_period;
	u8 cyc, cyc_threshold;
	u8 psb_period;
	u8 ptwrite;
	u8 power_events;
};

/* It may ask only for what bt_cap() offers, and addresses must be canonical. */
struct bt_program {
	bool kernel, user;
	struct bt_packets packets;
	u64 cr3;			/* 0 for any */
	unsigned int nr_stops;		/* the first of @ranges end tracing */
	unsigned int nr_ranges;		/* the rest, if any, are the only code to trace */
	struct range ranges[BT_MAX_RANGES];
};

#endif
