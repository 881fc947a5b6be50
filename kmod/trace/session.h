/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing the machine as a whole, through hotplug, suspend and reboot. */
#ifndef BRTALLY_TRACE_SESSION_H
#define BRTALLY_TRACE_SESSION_H

#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/types.h>

/* Claims and allocates nothing. */
int bt_session_init(void);
void bt_session_exit(void);

/*
 * Every call below needs this. It nests outside
 * cpus_read_lock(). Slices and the hooks on text never take it.
 */
extern struct mutex bt_session_mutex;

/* Calls that return an errno change nothing, and explain it in the error log. */

/* It also ends a freeze. */
int bt_session_enable(void);
void bt_session_pause(void);
bool bt_session_enabled(void);

/* Tracing goes on in the new mode. Counts and kept windows stay, and the rings do not. */
int bt_session_set_mode(bool flight);

/*
 * Between these no CPU is active, so settings may change. The claim stays, and
 * cpus_read_lock() is not held.
 */
void bt_session_begin_change(void);
void bt_session_end_change(void);

/* The CPUs to trace whenever they are online. */
int bt_session_set_cpus(const struct cpumask *cpus);
const struct cpumask *bt_session_cpus(void);

/* One line: running, paused or frozen, and why. */
const char *bt_session_status(void);

void bt_session_clear(void);

/* Brings the count table up to date. */
void bt_session_collect(void);

int bt_session_set_buffer_size(size_t size);
size_t bt_session_buffer_size(void);

/* Call after changing bt_options. */
void bt_session_apply_options(void);

/* Bytes held for buffers, decoders and counts. */
size_t bt_session_memory(void);

#endif
