/* SPDX-License-Identifier: GPL-2.0 */
/* What a trigger writes to the kernel log. */
#ifndef BRTALLY_FLIGHT_LOG_H
#define BRTALLY_FLIGHT_LOG_H

#include "recording.h"

/* Lines of history for each trigger, at most BT_TAIL_MAX_LINES. */
extern unsigned int bt_log_lines;

/* These need bt_session_mutex. The first returns 0 or -ENOMEM, and may be called again. */
int bt_log_init(void);
void bt_log_exit(void);
size_t bt_log_memory(void);

/* The rest need interrupts off, take no lock that they could wait for long, and suit NMIs. */

/* One line. The console gets it with the next printk(), or from an irq_work. */
__printf(1, 2) void bt_log(const char *fmt, ...);

/*
 * The last lines of this CPU, which is under @hold, and the CPUs that @recording lacks
 * unless that is NULL. Returns false if another trigger kept it from printing them.
 */
bool bt_log_history(const struct bt_stamp *stamp, const struct bt_cause *cause,
		    const struct bt_hold *hold, const struct bt_recording *recording);

#endif
