/* SPDX-License-Identifier: GPL-2.0 */
/* The time that TSC, TMA, MTC, CBR and CYC packets tell, in ticks of the TSC. */
#ifndef BRTALLY_DECODE_PT_TIME_H
#define BRTALLY_DECODE_PT_TIME_H

#include <linux/types.h>

/* Packets whose fields here are 0 are passed over. */
struct bt_pt_clock {
	u32 tsc_ticks, ctc_ticks;	/* these last equally long: EBX and EAX of CPUID 0x15 */
	u8 mtc_period;			/* MTCFreq: an MTC comes every 2^this ticks of the CTC */
	u8 nominal_ratio;		/* the TSC's, in the unit of CBR: MSR_PLATFORM_INFO[15:8] */
};

#endif
