/* SPDX-License-Identifier: GPL-2.0 */
/* The files in debugfs. */
#ifndef BRTALLY_FS_FS_H
#define BRTALLY_FS_FS_H

#include <linux/debugfs.h>
#include <linux/security.h>

/*
 * debugfs allows reading under any lockdown, but counts tell what the kernel is
 * doing and where it is. A refusal explains itself in the kernel log.
 */
static inline int bt_fs_may_open(void)
{
	return security_locked_down(LOCKDOWN_PERF);
}

/* The small files: settings and reports. */
void bt_fs_add_controls(struct dentry *dir);
void bt_fs_add_scope(struct dentry *dir);
void bt_fs_add_options(struct dentry *dir);
void bt_fs_add_triggers(struct dentry *dir);
void bt_fs_add_filter(struct dentry *dir, struct dentry *options);
void bt_fs_add_flight(struct dentry *dir, struct dentry *options);

/* After a clear, `window` names no kept window any more. Needs bt_session_mutex. */
void bt_fs_clear_window(void);

/* The windows in order. */
void bt_fs_add_history(struct dentry *dir);

/* The mapped ring. */
void bt_fs_add_ring(struct dentry *dir);

/* The histograms. */
void bt_fs_add_views(struct dentry *dir);

/* All that the views are made from, for captures. */
void bt_fs_add_export(struct dentry *dir);

#endif
