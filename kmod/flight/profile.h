/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of a recording, for the histogram views. */
#ifndef BRTALLY_FLIGHT_PROFILE_H
#define BRTALLY_FLIGHT_PROFILE_H

#include "recording.h"

/*
 * As bt_counts_snapshot() with names, for a sealed recording; @loss is added to. Needs
 * bt_session_mutex, for the filter. Returns 0, -ENOMEM or -EINTR.
 */
int bt_recording_profile(struct bt_recording *recording, struct bt_profile *profile,
			 u64 loss[BT_NR_LOSSES]);

#endif
