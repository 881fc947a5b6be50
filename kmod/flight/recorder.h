/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder, as the session runs it. All calls need bt_session_mutex. */
#ifndef BRTALLY_FLIGHT_RECORDER_H
#define BRTALLY_FLIGHT_RECORDER_H

#include <linux/types.h>

/* Before tracing starts, outside cpus_read_lock(). Returns 0 or an errno, and explains it. */
int bt_recorder_prepare(void);
void bt_recorder_exit(void);

/* Tracing must be paused, and the rings freed. */
void bt_recorder_set_mode(bool flight);

/* Whether triggers have an effect. Once they have none, none is running. */
void bt_recorder_arm(bool armed);

/* Why a trigger froze tracing, or NULL. */
const char *bt_recorder_frozen_by(void);

/* These need triggers to have no effect. The second also needs no CPU to be active. */
void bt_recorder_thaw(void);
void bt_recorder_clear(void);

size_t bt_recorder_memory(void);

#endif
