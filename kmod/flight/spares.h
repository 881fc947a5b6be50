/* SPDX-License-Identifier: GPL-2.0 */
/* Two recordings that are allocated ahead, for triggers to copy the rings into. */
#ifndef BRTALLY_FLIGHT_SPARES_H
#define BRTALLY_FLIGHT_SPARES_H

#include "recording.h"

#define BT_NR_SPARES	2

/* Once, before the first trigger. */
void bt_spares_init(void);

/* These sleep. They need bt_session_mutex, or a hotplug callback. */

/* Makes room for the ring of @nr, which has @size bytes. Returns 0 or -ENOMEM. */
int bt_spares_add_cpu(unsigned int nr, size_t size);

/* No trigger may be running. What they still hold is kept first. */
void bt_spares_free(void);
size_t bt_spares_memory(void);

/* Hands the spares that are full to bt_kept_add(), and frees them for triggers. Sleeps. */
void bt_spares_collect(void);

/* The rest need interrupts off, and are safe in NMI context. */

/*
 * Takes a spare, numbers @stamp, and makes every CPU copy its ring. This one is under
 * @hold. Returns the recording, for a look at its tracks, or NULL if no spare is to be had.
 * A fatal cause takes one from an earlier trigger if it must.
 */
const struct bt_recording *bt_spares_fill(struct bt_stamp *stamp, const struct bt_cause *cause,
					  const struct bt_hold *hold);

/* Copies this CPU's ring if it is asked to. @from_nmi if that is what the NMI came for. */
void bt_spares_answer(bool from_nmi);

/* Waits a moment, as a CPU that cannot take the NMI must. Returns false once time is up. */
bool bt_spares_wait(u64 since_tsc, unsigned int max_ms);

/* The next window is number 1. No trigger may be running. */
void bt_spares_renumber(void);

#endif
