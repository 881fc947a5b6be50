/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks where the kernel begins a bug report, before it prints any of it. */
#ifndef BRTALLY_TRIGGER_REPORTS_H
#define BRTALLY_TRIGGER_REPORTS_H

#include "rule.h"

/* These need bt_session_mutex, and must not nest in cpus_read_lock(). */

/* Hooks what @report needs, or explains why it cannot. Call bt_reports_choose() afterwards. */
int bt_reports_prepare(enum bt_report report);

/*
 * @reports has a bit for each enum bt_report that is to fire. Those that this kernel
 * cannot give are left out. With none, nothing stays hooked.
 */
void bt_reports_choose(unsigned long reports);
unsigned long bt_reports_chosen(void);

#endif
