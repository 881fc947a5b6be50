/* SPDX-License-Identifier: GPL-2.0 */
/* The decoding that slices do in count mode, and how others wait for it. */
#ifndef BRTALLY_TRACE_DRAIN_H
#define BRTALLY_TRACE_DRAIN_H

#include "cpu.h"

/* Decodes as much as one slice may. @cpu is this CPU, inside a slice. */
void bt_drain_decode(struct bt_cpu *cpu);

/*
 * Asks every CPU to decode all that it has run so far, and with @flush to hand in
 * its counts. Slices do that. A CPU that is no longer behind the ticket has also
 * serialized its instruction stream.
 */
u64 bt_cpus_ticket(bool flush);
bool bt_cpu_is_behind(const struct bt_cpu *cpu, u64 ticket);

#endif
