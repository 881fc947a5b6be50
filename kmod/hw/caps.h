/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine's Intel PT can do. */
#ifndef BRTALLY_HW_CAPS_H
#define BRTALLY_HW_CAPS_H

#include <linux/seq_file.h>
#include <linux/types.h>

#include "decode/pt_time.h"

enum bt_cap {
	BT_CAP_CR3_FILTERING,
	BT_CAP_PSB_CYC,
	BT_CAP_IP_FILTERING,
	BT_CAP_MTC,
	BT_CAP_PTWRITE,
	BT_CAP_POWER_EVENTS,
	BT_CAP_PSB_PMI_PRESERVATION,
	BT_CAP_EVENT_TRACE,
	BT_CAP_TNT_DISABLE,
	BT_CAP_TOPA,
	BT_CAP_MULTI_ENTRY_TOPA,
	BT_CAP_SINGLE_RANGE,
	BT_CAP_OUTPUT_SUBSYS,
	BT_CAP_PAYLOADS_LIP,
	BT_CAP_NR_RANGES,
	/* These have bit n set if the CPU takes the encoding n. */
	BT_CAP_MTC_PERIODS,
	BT_CAP_CYCLE_THRESHOLDS,
	BT_CAP_PSB_PERIODS,
	BT_NR_CAPS
};

/* Reads CPUID. Without usable PT, logs why and returns -ENODEV. */
int bt_caps_init(void);

u32 bt_cap(enum bt_cap cap);

/* How many address ranges a program may have. */
unsigned int bt_caps_ranges(void);

/* How the clocks of timing packets relate; @mtc_period is left 0. */
struct bt_pt_clock bt_caps_clock(void);

void bt_caps_show(struct seq_file *m);

#endif
