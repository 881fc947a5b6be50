/* SPDX-License-Identifier: GPL-2.0 */
/* Which windows the files show. */
#ifndef BRTALLY_FS_FLIGHT_H
#define BRTALLY_FS_FLIGHT_H

#include "flight/kept.h"

/*
 * Takes a reference to each recording that `window` chooses, oldest first, and returns
 * how many: at least one, or else an errno. They may be yet to be sealed. Needs
 * bt_session_mutex.
 */
int bt_fs_get_windows(struct bt_recording *recordings[BT_MAX_KEPT]);

#endif
