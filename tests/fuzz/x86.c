// SPDX-License-Identifier: GPL-2.0
/* The input is one instruction, which is tried in every mode. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "x86_zydis.h"
#include "target.h"

/* Decodes from memory of just that size, so that ASan sees any read past it. */
static int decode_part(struct bt_insn *insn, const u8 *code, size_t size, enum bt_x86_mode mode)
{
	u8 *part = malloc(size);
	int err = bt_x86_decode(insn, memcpy(part, code, size), size, 0, mode);

	free(part);
	return err;
}

/* These hold for what Zydis refuses, too. */
static void check_contract(const u8 *code, size_t size, enum bt_x86_mode mode)
{
	struct bt_insn insn, again;
	int err = bt_x86_decode(&insn, code, size, 0, mode);

	if (err) {
		assert(err == -EILSEQ || (err == -ENODATA && size < BT_X86_MAX_LEN));
		return;
	}
	assert(insn.len && insn.len <= size && insn.len <= BT_X86_MAX_LEN);
	assert(!decode_part(&again, code, insn.len, mode));
	assert(again.len == insn.len && again.class == insn.class && again.target == insn.target);
	assert(decode_part(&again, code, insn.len - 1, mode) == -ENODATA);
}

/* The shortcut passes only what the whole decoder calls plain, and agrees on its length. */
static void check_shortcut(const u8 *code, size_t size)
{
	u8 padded[BT_X86_MAX_LEN] = {};
	struct bt_insn insn;
	size_t length;
	u64 ends = 0;

	memcpy(padded, code, size < sizeof(padded) ? size : sizeof(padded));
	length = bt_x86_skip_plain(padded, 0, sizeof(padded), &ends);
	if (!length)
		return;
	assert(!bt_x86_decode(&insn, padded, sizeof(padded), 0, BT_X86_64));
	assert(insn.len == length && insn.class == BT_INSN_OTHER && insn.hint == BT_HINT_NONE);
	assert(ends == 1ULL << (length - 1));
}

int LLVMFuzzerTestOneInput(const u8 *code, size_t size)
{
	enum bt_x86_mode mode;

	check_shortcut(code, size);
	for (mode = BT_X86_16; mode <= BT_X86_64; mode++) {
		check_contract(code, size, mode);
		/* Close to where addresses of every width wrap. */
		assert(bt_zydis_compare(code, size, -0x40, mode) >= 0);
	}
	return 0;
}
