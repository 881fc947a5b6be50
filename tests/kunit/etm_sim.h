/* SPDX-License-Identifier: GPL-2.0 */
/* A random A64 program, a core that runs it and a trace unit. It shares no logic with kmod/. */
#ifndef BRTALLY_TESTS_ETM_SIM_H
#define BRTALLY_TESTS_ETM_SIM_H

#include "etm_rig.h"

#define ETM_SIM_INSNS	1024
#define ETM_SIM_TRACE	(128 << 10)
#define ETM_SIM_STACK	15

struct etm_sim {
	struct etm_input input;
	struct pt_counts edges;		/* the truth, all as BT_JUMP */
	u64 nr_instructions;
	u8 code[4 * ETM_SIM_INSNS];
	u8 trace[ETM_SIM_TRACE];

	u64 seed;
	struct etm_sim_insn {
		u8 kind;
		u16 target;
	} insns[ETM_SIM_INSNS];
	u64 calls[64];			/* the program's own stack, which wraps */
	u8 nr_calls;
	u64 edge_from, edge_to;		/* the latest, until the flow goes on from it */
	u32 nr_unproven;		/* instructions since the latest P0 element */

	u64 history[3];
	u64 returns[ETM_SIM_STACK];
	u32 nr_returns;
	u32 depth;
	char atoms[32];			/* those not sent yet */
	u32 nr_atoms;
};

/* The seed also picks the unit: with or without a return stack, speculation and ETE. */
void etm_simulate(struct etm_sim *sim, u64 seed, unsigned int nr_steps);

#endif
