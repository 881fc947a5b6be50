/* SPDX-License-Identifier: GPL-2.0 */
/* A64, A32 and T32 instruction bytes to length, branch class and target. */
#ifndef BRTALLY_ILD_ARM_H
#define BRTALLY_ILD_ARM_H

#include <linux/bits.h>
#include <linux/types.h>

#include "../insn.h"

#define BT_ARM_MAX_LEN		4
#define BT_ARM_MAX_GUARDED	4	/* by one IT */

enum bt_arm_mode {
	BT_ARM_A32,
	BT_ARM_T32,
	BT_ARM_A64,
};

#define BT_ARM_COND	BIT(0)	/* by its own encoding, whatever an IT adds */
#define BT_ARM_EXCHANGE	BIT(1)	/* a direct call from A32 to T32, or back */
/* Beside branches, a trace unit can give atoms for these. */
#define BT_ARM_ISB	BIT(2)
#define BT_ARM_WAIT	BIT(3)	/* WFI, WFE, WFIT, WFET */
#define BT_ARM_TSTART	BIT(4)
#define BT_ARM_LOAD	BIT(5)	/* these two are not told in A64, which has no data trace */
#define BT_ARM_STORE	BIT(6)

/*
 * Any branch can be conditional, so that is a trait, and the class is never
 * BT_INSN_COND. Exception returns are BT_INSN_FAR_RETURN. SVC and its kin are
 * BT_INSN_OTHER, since they are traced as exceptions.
 */
struct bt_arm_insn {
	u64 target;		/* of BT_INSN_JUMP and _CALL */
	u8 len;
	u8 class;		/* enum bt_insn_class */
	u8 traits;		/* BT_ARM_* */
	u8 nr_guarded;		/* by an IT: how many instructions after it are conditional */
};

/**
 * bt_arm_decode() - measure and classify one instruction
 * @insn: the result, valid on success
 * @code: its bytes, in little-endian order
 * @size: how many bytes of @code may be read
 * @ip: its address
 * @mode: the instruction set
 *
 * Return: 0, or -ENODATA if the instruction goes on past @size.
 */
int bt_arm_decode(struct bt_arm_insn *insn, const u8 *code, size_t size, u64 ip,
		  enum bt_arm_mode mode);

/* Addresses wrap at 32 bits outside A64. */
static inline u64 bt_arm_wrap(u64 ip, enum bt_arm_mode mode)
{
	return mode == BT_ARM_A64 ? ip : (u32)ip;
}

#endif
