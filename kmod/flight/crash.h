/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptor that leads from a crash dump to the recordings. Safe in any context. */
#ifndef BRTALLY_FLIGHT_CRASH_H
#define BRTALLY_FLIGHT_CRASH_H

#include "recording.h"

/* @recording must keep still, and stay allocated, until it is withdrawn. */
void bt_crash_publish(struct bt_recording *recording);

/* Does nothing unless @recording is published. It may be NULL. */
void bt_crash_withdraw(const struct bt_recording *recording);

#endif
