/* SPDX-License-Identifier: GPL-2.0 */
/* Counting time in intervals: each ends with a look at what ran, for `working_set` and the ring. */
#ifndef BRTALLY_TRACE_INTERVAL_H
#define BRTALLY_TRACE_INTERVAL_H

#include <linux/types.h>

/* All but the last need bt_session_mutex. */

/* With 0, only a pause ends an interval. */
unsigned int bt_interval_ms(void);
void bt_interval_set_ms(unsigned int ms);

/* Counting has started; or it has paused, and all counts are in. */
void bt_intervals_start(void);
void bt_intervals_stop(void);

/* The counts have been cleared. */
void bt_intervals_clear(void);

/* Whether an interval is under way, and how many were made longer since we fell behind. */
bool bt_intervals_running(void);
u64 bt_intervals_overdue(void);

/* After the last stop, without the mutex. */
void bt_intervals_exit(void);

#endif
