/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recordings that triggers left: the first and the latest of those that the machine
 * was to survive, and the same of oopses. All calls sleep.
 */
#ifndef BRTALLY_FLIGHT_KEPT_H
#define BRTALLY_FLIGHT_KEPT_H

#include "recording.h"

#define BT_MAX_KEPT	4

/* Takes over the reference, and has a worker seal the recording. */
void bt_kept_add(struct bt_recording *recording);

/* Takes a reference to each, oldest first, and returns how many there are. */
unsigned int bt_kept_get(struct bt_recording *recordings[BT_MAX_KEPT]);

/* Does the worker's job now. */
void bt_kept_seal(void);

/* Returns once the worker has dealt with all that were added. */
void bt_kept_flush(void);

void bt_kept_clear(void);
size_t bt_kept_memory(void);

#endif
