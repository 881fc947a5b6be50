/* SPDX-License-Identifier: GPL-2.0 */
/* x86 instruction bytes to length, branch class and target. */
#ifndef BRTALLY_ILD_X86_H
#define BRTALLY_ILD_X86_H

#include <linux/types.h>

#include "insn.h"

#define BT_X86_MAX_LEN	15

enum bt_x86_mode {
	BT_X86_16,
	BT_X86_32,
	BT_X86_64,
};

/**
 * bt_x86_decode() - measure and classify one instruction
 * @insn: the result, valid on success
 * @code: its bytes
 * @size: how many bytes of @code may be read
 * @ip: its address
 * @mode: the execution mode
 *
 * Where vendors differ, this follows Intel.
 *
 * Return: 0; -ENODATA if the instruction goes on past @size; -EILSEQ if it is
 * longer than %BT_X86_MAX_LEN or its encoding gives it no length.
 */
int bt_x86_decode(struct bt_insn *insn, const u8 *code, size_t size, u64 ip,
		  enum bt_x86_mode mode);

/*
 * A shortcut through 64-bit code, from offset @at of @size bytes, 64 at most. Passes some
 * of the instructions there that bt_x86_decode() would give no class and no hint, and sets
 * the bit of each one's last byte in *@ends. Returns the offset after them.
 */
size_t bt_x86_skip_plain(const u8 *code, size_t at, size_t size, u64 *ends);

#endif
