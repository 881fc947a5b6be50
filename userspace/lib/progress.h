/* SPDX-License-Identifier: GPL-2.0 */
/* Tells how far a long job is, if standard error is a terminal. A short one shows nothing. */
#ifndef BRTALLY_LIB_PROGRESS_H
#define BRTALLY_LIB_PROGRESS_H

#include <linux/types.h>

/* @what must last until the end. */
void bt_progress_begin(const char *what, u64 total_bytes);

/* Any thread may call it. It does nothing outside a job. */
void bt_progress_add(u64 bytes);
void bt_progress_end(void);

/* By the monotonic clock. */
u64 bt_now_ms(void);

#endif
