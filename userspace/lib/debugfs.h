/* SPDX-License-Identifier: GPL-2.0 */
/* The module's files, by names such as "enable" or "options/drop". */
#ifndef BRTALLY_LIB_DEBUGFS_H
#define BRTALLY_LIB_DEBUGFS_H

#include <linux/types.h>

#define BT_DEBUGFS	"/sys/kernel/debug/brtally"

/* These three die on failure, and say what to do if the module is missing or out of reach. */
int bt_debugfs_open(const char *name, int flags);
/* Returns a copy to free(), followed by a NUL. @size may be NULL. */
char *bt_debugfs_read(const char *name, size_t *size);
/* Replaces the value, as `>` does. */
void bt_debugfs_write(const char *name, const char *value);

/* The same, but it returns NULL or, to free(), why the module refused. */
char *bt_debugfs_try_write(const char *name, const char *value);
/* Returns a copy to free(), or NULL and in *@refusal the reason, also to free(). */
char *bt_debugfs_try_read(const char *name, char **refusal);

/* Reads @fd to its end, as bt_debugfs_read() does. Returns NULL and sets errno on failure. */
char *bt_read_to_end(int fd, size_t *size);

#endif
