/* SPDX-License-Identifier: GPL-2.0 */
/* A command that is forked first and started later, so that its PID can be traced. */
#ifndef BRTALLY_CAPTURE_CHILD_H
#define BRTALLY_CAPTURE_CHILD_H

#include <linux/types.h>
#include <signal.h>

/* As in the shell. */
#define BT_EXIT_CANNOT_RUN	126
#define BT_EXIT_NOT_FOUND	127
#define BT_EXIT_SIGNAL		128	/* plus its number */

struct bt_child {
	pid_t pid;
	char *program;		/* its real path */
	int socket;
};

/*
 * The command will have the signal @mask, and ends unstarted if we die. These two exit as a
 * shell does if it cannot be run. With an @output other than 0, the command writes to that
 * file, has no input, and leads a process group.
 */
void bt_child_fork(struct bt_child *child, char **argv, const sigset_t *mask, int output);
void bt_child_check(struct bt_child *child);

/* It does not wait for the exec, which would show in the trace. Check the child at its end. */
void bt_child_start(struct bt_child *child);

/* Returns false while it runs. Then *@status is its exit status as a shell gives it. */
bool bt_child_has_ended(struct bt_child *child, int *status);

#endif
