/* SPDX-License-Identifier: GPL-2.0 */
/* Where in the kernel's code the serving of an interrupt begins and ends. */
#ifndef BRTALLY_SCOPE_CONTEXT_H
#define BRTALLY_SCOPE_CONTEXT_H

#include "decode/pt.h"

/* Finds those places, or explains why not. Needs bt_session_mutex. */
int bt_context_prepare(void);

/* Finds only where interrupts arrive, which is quick, if that can be told. Likewise. */
void bt_context_find_interrupts(void);

/* Those places, in order. They never change once they are found. */
const u64 *bt_context_irq_entries(unsigned int *nr);

/* The decoders' role callback. */
enum bt_role bt_context_role(u64 ip);

/* The value of a BT_NOTE_CONTEXT for the caller's context. */
u64 bt_context_now(void);

#endif
