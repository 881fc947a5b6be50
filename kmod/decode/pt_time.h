/* SPDX-License-Identifier: GPL-2.0 */
/* The time that TSC, TMA, MTC, CBR and CYC packets tell, in ticks of the TSC. */
#ifndef BRTALLY_DECODE_PT_TIME_H
#define BRTALLY_DECODE_PT_TIME_H

#include <linux/types.h>

#include "pt_packet.h"

/* A TSC packet holds no more of the counter. */
#define BT_PT_TSC_BITS	56

/* Packets whose fields here are 0 are passed over. */
struct bt_pt_clock {
	u32 tsc_ticks, ctc_ticks;	/* these last equally long: EBX and EAX of CPUID 0x15 */
	u8 mtc_period;			/* MTCFreq: an MTC comes every 2^this ticks of the CTC */
	u8 nominal_ratio;		/* the TSC's, in the unit of CBR: MSR_PLATFORM_INFO[15:8] */
};

/* Starts zeroed. */
struct bt_pt_time {
	u64 tsc;		/* never decreases; 0 before the first TSC packet */

	u64 base;		/* the latest TSC packet; after its TMA, the CTC's tick before it */
	u64 ctc_ticks;		/* from there to the latest MTC */
	u32 ctc;		/* the CTC at the latest MTC or TMA */
	u32 ctc_mask;		/* the bits of it that are known; 0 until the TMA */
	u64 next_mtc;		/* when one is due; 0 if none has come since the TSC packet */

	u64 cycles_base;	/* the time at which the core's cycles were last set right */
	u64 cycles;		/* since then */
	u8 ratio;		/* of the core's clock */
	bool after_cyc;		/* the packet before, PADs aside, was a CYC */
};

/* Takes every packet in turn. */
void bt_pt_time_update(struct bt_pt_time *time, const struct bt_pt_clock *clock,
		       const struct bt_pt_packet *packet);

#endif
