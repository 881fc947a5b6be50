/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that are traced: those chosen, with their threads and later children. */
#ifndef BRTALLY_SCOPE_TASKS_H
#define BRTALLY_SCOPE_TASKS_H

#include <linux/sched.h>
#include <linux/seq_file.h>

/* True for any task if none is chosen. Safe in any context. */
bool bt_tasks_follows(const struct task_struct *task);

/* The task with that PID in the caller's namespace, for put_task_struct(); or NULL. */
struct task_struct *bt_tasks_get(pid_t pid);

/* The rest need bt_session_mutex. Calls that fail change nothing, and explain it. */

bool bt_tasks_are_chosen(void);
int bt_tasks_set(const pid_t *pids, size_t nr, bool append);

/* Prints the PIDs that were chosen, or "all". */
void bt_tasks_show(struct seq_file *m, char separator);

/* From now on, each task switch calls bt_service_switch(). @file is the setting that needs it. */
int bt_tasks_watch(const char *file);

void bt_tasks_exit(void);

#endif
