/* SPDX-License-Identifier: GPL-2.0 */
/* Blocks: the instructions from some address up to the next branch. */
#ifndef BRTALLY_DECODE_BLOCK_H
#define BRTALLY_DECODE_BLOCK_H

#include <linux/bits.h>
#include <linux/types.h>

/* What a block's last instruction is, beyond its class. */
#define BT_BLOCK_PTWRITE	BIT(0)
#define BT_BLOCK_MOV_CR3	BIT(1)
#define BT_BLOCK_VM_ENTRY	BIT(2)
#define BT_BLOCK_SWITCH		BIT(3)	/* the one that marks a task switch */
/* The block has the shape of the start of an indirect-branch thunk, or of a later part. */
#define BT_BLOCK_THUNK		BIT(4)
#define BT_BLOCK_THUNK_REST	BIT(5)

/*
 * A block ends after a branch, a trap or an instruction with one of those marks;
 * or before one that cannot be read or does not fit in a run.
 */
struct bt_block {
	u64 ends;		/* as in a BT_RUN record */
	s32 jump;		/* from the block's end to a direct branch's target */
	u8 size;		/* 0 if not read yet */
	u8 last;		/* the offset of the last instruction */
	u8 class;		/* its enum bt_insn_class */
	u8 marks;		/* BT_BLOCK_* */
} __packed __aligned(4);

#define BT_CODE_LINE_SHIFT	6

/* The source of code, and a memory of which lines of it were read. */
struct bt_code {
	size_t (*read)(void *ctx, u64 ip, u8 *buf, size_t size);
	size_t (*read_user)(void *ctx, u16 space, u64 ip, u8 *buf, size_t size);
	void *ctx;
	u16 space;		/* for @read_user; with 0, @read serves */
	u64 switch_ip;
	bool split_at_cr3;
	/* A line was read if its stamp is @epoch. Lines share stamps, and epochs recur. */
	u8 epoch;
	u32 stamp_mask;
	u8 *stamps;
};

/*
 * Reads the block at @ip. If @landed, the way there is unknown, so it looks back
 * for BT_BLOCK_THUNK_REST. Returns 0; or -ENODATA or -EILSEQ if not even the first
 * instruction can be read, and then @block is unchanged.
 */
int bt_block_read(struct bt_block *block, struct bt_code *code, u64 ip, u8 mode, bool landed);

/* Where the block's direct branch leads. */
u64 bt_block_target(const struct bt_block *block, u64 ip, u8 mode);

/* Whether one of the block's instructions starts @offset bytes into it. */
static inline bool bt_block_has(const struct bt_block *block, u64 offset)
{
	return !offset || (offset < block->size && (block->ends & BIT_ULL(offset - 1)));
}

/* False only if no block read since bt_code_forget() depends on [@first, @last]. */
bool bt_code_was_read(const struct bt_code *code, u64 first, u64 last);

static inline void bt_code_forget(struct bt_code *code)
{
	code->epoch = (u8)(code->epoch + 1) ?: 1;
}

#endif
