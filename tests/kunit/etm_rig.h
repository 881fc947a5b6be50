/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the ETM decoder over code and a trace in memory. The fuzzer uses this too. */
#ifndef BRTALLY_TESTS_ETM_RIG_H
#define BRTALLY_TESTS_ETM_RIG_H

#include "decode/etm/etm.h"
#include "pt_rig.h"

#define ETM_RIG_MEMORY	(256UL << 10)

/* The registers of some units, to go into an initializer, and bits to add to them. */
#define ETM_V4(minor)	.idr1 = 0x4100f400 | (minor) << 4
#define ETM_ETE(minor)	.idr1 = 0x4100fff0, .devarch = 0x47705a13 | (minor) << 16
#define ETM_IDR0	0x280186f9	/* Q, data and conditions; cycle counts commit nothing */
#define ETM_COMMOPT	BIT(29)
#define ETM_COMMTRANS	BIT(30)
#define ETM_IDR2	0x1088		/* 32-bit context IDs and VMIDs */
#define ETM_WFXMODE	BIT(31)
#define ETM_LOADS_P0	BIT(1)
#define ETM_STORES_P0	BIT(2)
#define ETM_COND	GENMASK(10, 8)
#define ETM_RS		BIT(12)
#define ETM_DATA	BIT(16)

struct etm_input {
	struct bt_etm_regs regs;
	u64 base;
	const u8 *code;
	size_t code_size;
	const u8 *trace;
	size_t trace_size;
};

struct etm_rig {
	const struct etm_input *input;
	const struct bt_etm_stats *stats;
	struct pt_counts counts;
	long worst_overrun;		/* of a budget */
	u8 memory[ETM_RIG_MEMORY + SMP_CACHE_BYTES];
};

/* The registers must be valid. A manner's memory counts from the decoder's least. */
void etm_rig_decode(struct etm_rig *rig, const struct etm_input *input, struct pt_manner manner);

/* Whether both have the same records and losses. */
bool etm_rigs_agree(const struct etm_rig *a, const struct etm_rig *b);

u64 etm_rig_losses(const struct etm_rig *rig);
u64 etm_rig_instructions(const struct etm_rig *rig);

/* Puts the edges that @rig counted into @edges, all as BT_JUMP. */
void etm_rig_edges(const struct etm_rig *rig, struct pt_counts *edges);

/* Reads a number in lower-case hex, and moves *@text past it. */
u64 etm_hex(const char **text);

/* Writes the payload of a 64-bit address packet. Bit 0 of @address says T32. */
void etm_put_address(u8 *to, u64 address);

/*
 * Turns words into trace, and returns its size:
 *
 *   9d		that byte
 *   A		an A-sync
 *   S		the same, and a trace info
 *   W, X	a context of AArch64, of AArch32
 *   ENN	those atoms
 *   @1000	a target address; an odd one is of T32
 *   <1000	a source address
 *   !1000	an exception with that return address
 */
size_t etm_assemble(u8 *trace, const char *script);

#endif
