/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the spaces in step with the traced processes, through fork, exec, mmap and exit. */
#ifndef BRTALLY_USER_WATCH_H
#define BRTALLY_USER_WATCH_H

/* All need bt_session_mutex, and must not nest in cpus_read_lock(). */

/* Sets up what tracing user code needs, or explains why not. It stays until bt_user_exit(). */
int bt_user_prepare(void);
void bt_user_exit(void);

/* While no CPU is active: gives each followed process a space, and takes them away again. */
void bt_user_begin(void);
void bt_user_end(void);

#endif
