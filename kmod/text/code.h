/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel text as the undecoded trace saw it.
 *
 * Decoders lag behind the CPUs, so before code is overwritten or freed they are
 * made to catch up. The exception is the INT3 that guards a site while the kernel
 * patches it. A CPU that meets the INT3 leaves a FUP at its address, and the
 * decoder then ignores what is there. So decoders may be shown the old instruction
 * while the INT3 arrives and the new one while it leaves, and one drain serves a
 * whole batch of sites.
 *
 * In flight mode a new version of the journal takes the place of each drain.
 */
#ifndef BRTALLY_TEXT_CODE_H
#define BRTALLY_TEXT_CODE_H

#include <linux/types.h>

#include "decode/pt.h"

/* For bt_pt_set_switch_ip(); 0 if unknown. */
extern u64 bt_code_switch_ip;

/* How much of the changes a decoder has been told of. */
struct bt_code_cursor {
	u64 changes;
	u64 leaving_trap;
};

/* Copies text as it is now, and returns how many bytes could be read. Safe in any context. */
size_t bt_code_read_live(u64 addr, u8 *buf, size_t size);

/* The decoders' read_code callback. */
size_t bt_code_read(void *ctx, u64 ip, u8 *buf, size_t size);

/*
 * Tells @decoder of the changes past @cursor. Call it with interrupts and
 * tracing off, before decoding.
 */
void bt_code_catch_up(struct bt_code_cursor *cursor, struct bt_pt *decoder);

/* The kernel, holding text_mutex, is about to write @size bytes, starting with @first_byte. */
void bt_code_will_write(u64 addr, size_t size, u8 first_byte);

/*
 * The code in [@first, @last] has run for the last time. @name, if not NULL, is
 * for code that kallsyms has already forgotten. Does not sleep unless @may_sleep.
 */
void bt_code_will_vanish(u64 first, u64 last, const char *name, bool may_sleep);

/* Any code that no longer runs may differ from now on. */
void bt_code_forget_all(void);

#endif
