/* SPDX-License-Identifier: GPL-2.0 */
/* The triggers in force: what `stop_on` holds. */
#ifndef BRTALLY_TRIGGER_TRIGGER_H
#define BRTALLY_TRIGGER_TRIGGER_H

#include <linux/seq_file.h>

/* These need bt_session_mutex, and must not nest in cpus_read_lock(). */

/* Hooks what it can of the default. Call when the mode has changed, and before tracing starts. */
void bt_triggers_apply(void);

/* Takes the words of @text. A call that fails changes nothing, and explains it. */
int bt_triggers_set(char *text, bool append);

void bt_triggers_show(struct seq_file *m);

/* Takes bt_session_mutex. No trigger fires after this. */
void bt_triggers_exit(void);

#endif
