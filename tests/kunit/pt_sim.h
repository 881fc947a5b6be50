/* SPDX-License-Identifier: GPL-2.0 */
/* Makes up a program, runs it, and gives both its PT trace and the truth. */
#ifndef BRTALLY_TESTS_PT_SIM_H
#define BRTALLY_TESTS_PT_SIM_H

#include <linux/types.h>

#include "pt_rig.h"

#define PT_SIM_INSNS	320
#define PT_SIM_CODE	(PT_SIM_INSNS * 9)
#define PT_SIM_PATH	8192
#define PT_SIM_TRACE	(32 << 10)

struct pt_sim_insn {
	u16 offset;
	u16 target;		/* an instruction's number */
	u8 type;
	u8 size;
	u8 bias;		/* in sixteenths: how often it is taken, or goes to @target */
};

struct pt_sim {
	struct pt_input input;
	/* Edges, thunk records and entries; and how often each instruction ran, by last byte. */
	struct pt_counts truth;
	u32 completed[PT_SIM_CODE];
	unsigned int nr_overflows;
	/* The first edges in order, as offsets into the code. */
	struct {
		u16 from, to;
	} path[PT_SIM_PATH];
	unsigned int path_size;

	struct pt_sim_insn insns[PT_SIM_INSNS];
	u8 code[PT_SIM_CODE];
	u8 trace[PT_SIM_TRACE];
};

/* @seed also picks the CPU's habits: return compression, deferred TIPs, timing and so on. */
void pt_simulate(struct pt_sim *sim, u64 seed, unsigned int nr_steps, bool overflows);

#endif
