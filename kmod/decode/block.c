// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/types.h>

#include "../ild/x86.h"
#include "block.h"
#include "record.h"

#define OP_CALL		0xe8
#define OP_JMPABS	0xa1
#define CALL_SIZE	5
#define SET_RETURN_SIZE	4
/* A retpoline calls over INT3, or over a loop of PAUSE and LFENCE. */
#define MAX_TRAP_SIZE	16
/* Readable code begins at a multiple of this. */
#define CODE_PAGE_SIZE	4096
/* Larger changes are taken to touch code that was read. */
#define MAX_LINES_CHECKED	64

/* A copy of the code at @ip. */
struct window {
	u64 ip;
	size_t size;
	u8 mode;
	u8 bytes[BT_RUN_MAX];
};

static void fill(struct window *window, struct bt_code *code, u64 ip, u8 mode)
{
	window->ip = ip;
	window->mode = mode;
	if (code->space)
		window->size = code->read_user(code->ctx, code->space, ip, window->bytes,
					       BT_RUN_MAX);
	else
		window->size = code->read(code->ctx, ip, window->bytes, BT_RUN_MAX);
}

static int decode(struct bt_insn *insn, const struct window *window, size_t at)
{
	if (at >= window->size)
		return -ENODATA;
	return bt_x86_decode(insn, window->bytes + at, window->size - at, window->ip + at,
			     window->mode);
}

/* @size is at most one line. */
static void stamp(struct bt_code *code, u64 ip, size_t size)
{
	code->stamps[ip >> BT_CODE_LINE_SHIFT & code->stamp_mask] = code->epoch;
	code->stamps[(ip + size - 1) >> BT_CODE_LINE_SHIFT & code->stamp_mask] = code->epoch;
}

bool bt_code_was_read(const struct bt_code *code, u64 first, u64 last)
{
	first >>= BT_CODE_LINE_SHIFT;
	last >>= BT_CODE_LINE_SHIFT;
	if (last - first >= MAX_LINES_CHECKED)
		return true;
	for (; first <= last; first++) {
		if (code->stamps[first & code->stamp_mask] == code->epoch)
			return true;
	}
	return false;
}

/* Matches "call 1f; TRAP; 1: mov %reg, (%rsp)" at @at. Returns the offset of the MOV, or 0. */
static size_t match_retpoline(struct bt_code *code, const struct window *window, size_t at)
{
	struct bt_insn insn;
	u64 trap_size;

	if (window->bytes[at] != OP_CALL || decode(&insn, window, at))
		return 0;
	at += insn.len;
	trap_size = insn.target - (window->ip + at);
	if (!trap_size || trap_size > MAX_TRAP_SIZE)
		return 0;
	at += trap_size;
	stamp(code, window->ip, sizeof(window->bytes));
	return !decode(&insn, window, at) && insn.hint == BT_HINT_SET_RETURN ? at : 0;
}

/* Whether @ip is the MOV of a retpoline, or the instruction after it. */
static noinline bool ends_retpoline(struct bt_code *code, u64 ip, u8 mode)
{
	size_t back = CALL_SIZE + MAX_TRAP_SIZE + SET_RETURN_SIZE;
	struct window window;

	fill(&window, code, ip - back, mode);
	if (window.size <= back && ip % CODE_PAGE_SIZE < back) {
		back = ip % CODE_PAGE_SIZE;
		fill(&window, code, ip - back, mode);
	}
	for (size_t at = 0; at < back && at < window.size; at++) {
		size_t mov = match_retpoline(code, &window, at);

		if (mov && (mov == back || mov + SET_RETURN_SIZE == back))
			return true;
	}
	return false;
}

/* The indirect jump at @insn takes its target from a register. */
static bool jumps_to_register(const u8 *insn, size_t len)
{
	while (len > 2 && *insn != 0xff) {
		insn++;
		len--;
	}
	return len == 2 && insn[0] == 0xff && insn[1] >> 6 == 3;
}

static u8 shape_marks(const struct bt_block *block, struct bt_code *code,
		      const struct window *window, unsigned int nr_plain, bool landed)
{
	switch (block->class) {
	case BT_INSN_JUMP_INDIRECT:
		if (nr_plain || !jumps_to_register(window->bytes + block->last,
						   block->size - block->last))
			return 0;
		/* Without a barrier before it, this could as well be a switch statement. */
		return BT_BLOCK_THUNK | (block->last ? BT_BLOCK_THUNK_REST : 0);
	case BT_INSN_CALL:
		/* One instruction may account for the call depth. */
		if (nr_plain > 1 || !match_retpoline(code, window, block->last))
			return 0;
		return BT_BLOCK_THUNK | BT_BLOCK_THUNK_REST;
	case BT_INSN_JUMP:
	case BT_INSN_RETURN:
		if (landed && block->last <= SET_RETURN_SIZE &&
		    ends_retpoline(code, window->ip, window->mode))
			return BT_BLOCK_THUNK_REST;
	}
	return 0;
}

static u8 insn_marks(const struct bt_insn *insn, const u8 *bytes, const struct bt_code *code)
{
	/* VMLAUNCH and VMRESUME */
	if (insn->class == BT_INSN_FAR_RETURN)
		return bytes[0] == 0x0f && bytes[1] == 0x01 ? BT_BLOCK_VM_ENTRY : 0;
	if (insn->hint == BT_HINT_PTWRITE)
		return BT_BLOCK_PTWRITE;
	if (insn->hint == BT_HINT_MOV_CR3 && code->split_at_cr3)
		return BT_BLOCK_MOV_CR3;
	return 0;
}

/* JMPABS holds its target, but the trace gives that too. */
static u8 traced_class(const struct bt_insn *insn, const u8 *bytes)
{
	if (insn->class == BT_INSN_JUMP && insn->len > sizeof(u64) &&
	    bytes[insn->len - sizeof(u64) - 1] == OP_JMPABS)
		return BT_INSN_JUMP_INDIRECT;
	return insn->class;
}

int bt_block_read(struct bt_block *block, struct bt_code *code, u64 ip, u8 mode, bool landed)
{
	unsigned int nr_plain = 0;	/* instructions that are neither branch nor barrier */
	bool may_skip = mode == BT_X86_64 && code->switch_ip - ip >= BT_RUN_MAX;
	struct bt_block new = {};
	struct window window;
	struct bt_insn insn;
	int err;

	fill(&window, code, ip, mode);
	for (;;) {
		size_t last;

		if (may_skip) {
			u64 ends = 0;

			new.size = bt_x86_skip_plain(window.bytes, new.size, window.size, &ends);
			new.ends |= ends;
			nr_plain += hweight64(ends);
		}
		err = decode(&insn, &window, new.size);
		if (err)
			break;
		last = new.size;
		new.size += insn.len;
		new.ends |= BIT_ULL(new.size - 1);
		new.marks = insn_marks(&insn, window.bytes + last, code);
		if (code->switch_ip && code->switch_ip == ip + last)
			new.marks |= BT_BLOCK_SWITCH;
		if (insn.class != BT_INSN_OTHER || new.marks) {
			new.class = traced_class(&insn, window.bytes + last);
			break;
		}
		nr_plain += insn.hint != BT_HINT_BARRIER;
	}
	if (!new.size)
		return err;
	new.last = fls64(new.ends - BIT_ULL(new.size - 1));
	if (new.class == BT_INSN_COND || new.class == BT_INSN_JUMP || new.class == BT_INSN_CALL)
		new.jump = insn.target - (ip + new.size);
	new.marks |= shape_marks(&new, code, &window, nr_plain, landed);
	stamp(code, ip, new.size);
	*block = new;
	return 0;
}

u64 bt_block_target(const struct bt_block *block, u64 ip, u8 mode)
{
	u64 target = ip + block->size + block->jump;

	return mode == BT_X86_64 ? target : (u32)target;
}
