// SPDX-License-Identifier: GPL-2.0
/* Arm code to blocks. One ends with the first instruction that has an atom. */
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/types.h>

#include "decoder.h"

#define MAX_IT_SIZE	(2 + BT_ARM_MAX_GUARDED * BT_ARM_MAX_LEN)

static_assert(!((BT_ETM_NO_ATOM | BT_ETM_COND | BT_ETM_MAY_FAIL | BT_ETM_EXCHANGE | BT_ETM_LINK) &
		(BT_BLOCK_THUNK | BT_BLOCK_THUNK_REST)));

static u8 marks_of(const struct bt_arm_insn *insn, const struct bt_block *block,
		   enum bt_arm_mode mode, bool guarded)
{
	u8 marks = 0;

	if (guarded || (insn->traits & BT_ARM_COND))
		marks = BT_ETM_COND | BT_ETM_MAY_FAIL;
	/* An exception can return to the middle of an IT block. */
	if (mode == BT_ARM_T32 && hweight64(block->ends) <= BT_ARM_MAX_GUARDED)
		marks |= BT_ETM_MAY_FAIL;
	/* Some cores trace a jump to the next instruction as not taken. */
	if (insn->class == BT_INSN_OTHER || (insn->class == BT_INSN_JUMP && !block->jump))
		marks |= BT_ETM_MAY_FAIL;
	if (insn->class == BT_INSN_CALL || insn->class == BT_INSN_CALL_INDIRECT)
		marks |= BT_ETM_LINK;
	return insn->traits & BT_ARM_EXCHANGE ? marks | BT_ETM_EXCHANGE : marks;
}

int bt_etm_read_block(struct bt_etm *etm, struct bt_block *block, u64 ip, enum bt_arm_mode mode)
{
	u8 atom_traits = etm->reader.parser.unit.atom_traits;
	const struct bt_code *code = &etm->graph.code;
	struct bt_block new = { .marks = BT_ETM_NO_ATOM };
	unsigned int nr_guarded = 0;
	struct bt_arm_insn insn;
	u8 bytes[BT_RUN_MAX];
	size_t size;

	etm->graph.budget -= BT_COST_READ;
	size = code->read(code->ctx, ip, bytes, sizeof(bytes));
	while (!bt_arm_decode(&insn, bytes + new.size, size - new.size, ip + new.size, mode)) {
		/* An IT stays with the instructions that it guards. */
		if (insn.nr_guarded && new.size > BT_RUN_MAX - MAX_IT_SIZE)
			break;
		new.last = new.size;
		new.size += insn.len;
		new.ends |= BIT_ULL(new.size - 1);
		if (insn.class != BT_INSN_OTHER || (insn.traits & atom_traits)) {
			new.class = insn.class;
			if (insn.class == BT_INSN_JUMP || insn.class == BT_INSN_CALL)
				new.jump = insn.target - (ip + new.size);
			new.marks = marks_of(&insn, &new, mode, nr_guarded);
			break;
		}
		nr_guarded = insn.nr_guarded ?: nr_guarded - !!nr_guarded;
	}
	if (!new.size)
		return -ENODATA;
	*block = new;
	return 0;
}
