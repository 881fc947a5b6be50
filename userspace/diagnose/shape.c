// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "ild/x86.h"
#include "lib/hash.h"
#include "shape.h"

#define ADDRESS_SIZE	4
#define UD2		"\x0f\x0b"
/* Enough for the arguments of a message, and the call that prints it. */
#define MAX_BEFORE_TRAP	16

static bool is_nop(const u8 *code, size_t length)
{
	for (; length > 1 && (*code == 0x66 || *code == 0x2e); length--)
		code++;
	return *code == 0x90 || (length > 1 && code[0] == 0x0f && code[1] == 0x1f);
}

/*
 * How many bytes of an instruction are the same in any place. The kernel patches calls, jumps,
 * returns and NOPs into each other, and for the ITS mitigation it goes by their address. A
 * condition, and any long instruction, may have an address from its second or third byte on.
 */
static size_t fixed_bytes(const struct bt_insn *insn, const u8 *code)
{
	if (insn->class == BT_INSN_COND)
		return insn->len > 2 ? 2 : 1;
	if (insn->class != BT_INSN_OTHER || is_nop(code, insn->len))
		return 0;
	return insn->len <= ADDRESS_SIZE ? insn->len : insn->len == ADDRESS_SIZE + 1 ? 1 : 2;
}

u64 bt_shape_of(const u8 *code, size_t size)
{
	u64 hash = BT_HASH_START;
	struct bt_insn insn;
	size_t end = size;

	if (!code)
		return 0;
	/* The last function of a module reaches over the empty rest of its section. */
	while (end && !code[end - 1])
		end--;
	for (size_t at = 0; at < end; at += insn.len) {
		size_t fixed;

		if (bt_x86_decode(&insn, code + at, size - at, at, BT_X86_64))
			insn = (struct bt_insn){ .len = 1 };
		fixed = fixed_bytes(&insn, code + at);
		if (!fixed)
			continue;
		hash = bt_hash_bytes(hash, &at, sizeof(at));
		hash = bt_hash_bytes(hash, code + at, fixed);
		if (insn.target < end)
			hash = bt_hash_bytes(hash, &insn.target, sizeof(insn.target));
	}
	return hash ?: 1;
}

bool bt_shape_traps(const u8 *code, size_t size, u64 offset)
{
	struct bt_insn insn;

	for (int i = 0; code && offset < size && i < MAX_BEFORE_TRAP; i++, offset += insn.len) {
		if (bt_x86_decode(&insn, code + offset, size - offset, offset, BT_X86_64) ||
		    (insn.class != BT_INSN_OTHER && insn.class != BT_INSN_CALL))
			break;
		if (insn.len == strlen(UD2) && !memcmp(code + offset, UD2, insn.len))
			return true;
	}
	return false;
}
