/* SPDX-License-Identifier: GPL-2.0 */
/* The way from a hook to the flight recorder. All is safe in any context. */
#ifndef BRTALLY_TRIGGER_FIRE_H
#define BRTALLY_TRIGGER_FIRE_H

#include "flight/flight.h"

/*
 * Brackets the work of a trigger, so that the hooks that it meets on its way do
 * nothing. Returns false, and needs no end, inside another bracket of this context.
 * An interrupt or NMI has its own. Interrupts are off in between, since their trace
 * could push the bug out of the bytes that the log decodes.
 */
bool bt_fire_begin(unsigned long *flags);
void bt_fire_end(unsigned long flags);

/*
 * bt_flight_trigger(), unless this CPU is in a bracket of any context. That suits
 * kprobes, whose INT3 looks like an NMI.
 */
void bt_fire_if_idle(const struct bt_cause *cause);

/* The @end_ip for a hook at @ip. With that itself, a history would end in a kprobe's INT3. */
static inline unsigned long bt_past_int3(unsigned long ip)
{
	return ip + 1;
}

#endif
