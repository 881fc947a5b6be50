/* SPDX-License-Identifier: GPL-2.0 */
/* Explanations of the latest refused requests. Process context only. */
#ifndef BRTALLY_ERROR_LOG_H
#define BRTALLY_ERROR_LOG_H

#include <linux/compiler.h>
#include <linux/seq_file.h>

/* Logs one line and returns @err. Format text from users with %*pE. */
__printf(2, 3) int bt_error(int err, const char *fmt, ...);

void bt_error_log_show(struct seq_file *m);
void bt_error_log_clear(void);

/* Copies the lines to the kernel log, for when the module is not going to stay. */
void bt_error_log_print(void);

#endif
