/* SPDX-License-Identifier: GPL-2.0 */
/* Watches the kernel's log for bug reports, and for lines that the user names. */
#ifndef BRTALLY_DIAGNOSE_KERNEL_LOG_H
#define BRTALLY_DIAGNOSE_KERNEL_LOG_H

#include <linux/types.h>
#include <regex.h>

/* Zeroed, it looks only for bug reports. */
struct bt_kernel_log {
	regex_t **wanted;
	size_t nr_wanted;
	regex_t reports;
	int fd;
	bool has_overrun;	/* messages were overwritten before they were read */
};

/* @pattern is an extended regular expression. Dies if it is a bad one. */
void bt_kernel_log_want(struct bt_kernel_log *log, const char *pattern);

/* Starts at the log's end. */
void bt_kernel_log_open(struct bt_kernel_log *log);
void bt_kernel_log_close(struct bt_kernel_log *log);

/* Reads all that is new. Returns the first line that it looks for, to free(), or NULL. */
char *bt_kernel_log_read(struct bt_kernel_log *log);

/* Lets WARN_ONCE() and its kin report again. */
void bt_kernel_log_rearm(void);

#endif
