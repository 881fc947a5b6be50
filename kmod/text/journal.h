/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel text as it used to be, for trace that is decoded long after it ran.
 *
 * Text has a version. Before code changes, its bytes and names are entered under the
 * present version, and the version grows; the caller then makes every CPU note that
 * in its trace. So the text of a version is live text, with the entries of that and
 * all later versions undone. Memory is fixed: new entries push out the oldest.
 */
#ifndef BRTALLY_TEXT_JOURNAL_H
#define BRTALLY_TEXT_JOURNAL_H

#include <linux/types.h>

#include "../../uapi/brtally_crash.h"
#include "lookup.h"

/* These need bt_session_mutex. */

/* Returns 0 or -ENOMEM. Does nothing if the journal is being kept. */
int bt_journal_start(void);

/* No version so far can be read after this. */
void bt_journal_stop(void);
void bt_journal_exit(void);
size_t bt_journal_memory(void);

/* These run in process context; see code.h for how traps guard a patch. */

/* A trap is about to be written at @addr. */
void bt_journal_add_trap(u64 addr);

/* All traps have landed, so the instructions under them run no more. */
void bt_journal_end_traps(void);

/* As bt_code_will_vanish(). */
void bt_journal_add_vanishing(u64 first, u64 last, const char *name, bool may_sleep);

/* The rest take no lock, and are safe in any context. */

/* Text changes in a way that cannot be entered. */
void bt_journal_forget(void);

/* The journal must have been started once. */
void bt_journal_describe(struct brtally_crash_journal *to);

u64 bt_journal_version(void);

/* The oldest version that can still be read. */
u64 bt_journal_oldest(void);

/*
 * Copies code as bt_code_read() does, but that of @version. It is the same in all
 * versions from there to *@until, as far as they are over.
 */
size_t bt_journal_read(u64 version, u64 ip, u8 *buf, size_t size, u64 *until);

/* Likewise for bt_lookup_address(). */
bool bt_journal_name(u64 version, u64 ip, struct bt_ksym *symbol, char text[KSYM_SYMBOL_LEN],
		     u64 *until);

#endif
