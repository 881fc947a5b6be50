/* SPDX-License-Identifier: GPL-2.0 */
/* The gate that brtally_start() and brtally_stop() move. */
#ifndef BRTALLY_SCOPE_GATE_H
#define BRTALLY_SCOPE_GATE_H

#include <linux/types.h>

bool bt_gate_is_open(void);

/* The rest need bt_session_mutex. */

extern bool bt_gate_starts_closed;

/* Forgets all brackets. */
void bt_gate_reset(void);

/* Whether the exported calls work. Once they do not, none of their IPIs is on its way. */
void bt_gate_allow(bool allow);

/* Whether it has been closed since the counts were cleared. */
bool bt_gate_was_used(void);
void bt_gate_clear(void);

#endif
