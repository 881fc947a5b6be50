/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own symbols, which it gives a module no direct way to search. */
#ifndef BRTALLY_TEXT_LOOKUP_H
#define BRTALLY_TEXT_LOOKUP_H

#include <linux/kallsyms.h>
#include <linux/module.h>

struct bt_ksym {
	const char *name;
	const char *module;	/* "" for the kernel itself */
	u64 start;
	u32 size;		/* never 0 */
};

/* Whether a symbol holds @addr. Its names are kept in @text. Safe in any context. */
bool bt_lookup_address(u64 addr, struct bt_ksym *symbol, char text[KSYM_SYMBOL_LEN]);

/*
 * The same for the code with that @name, which may be an alias of the name that
 * @symbol gets. Sleeps, and waits for RCU.
 */
bool bt_lookup_name(const char *name, struct bt_ksym *symbol, char text[KSYM_SYMBOL_LEN]);

/* Whether the name of some module matches @glob. */
bool bt_lookup_is_loaded(const char *glob);

/*
 * The next live module, or NULL. A walk starts at THIS_MODULE, and must hold off
 * MODULE_STATE_GOING in a notifier.
 */
const struct module *bt_lookup_live_after(const struct module *mod);

/* It may sleep. The names last until it returns. Any result but 0 ends the walk. */
typedef int bt_ksym_visitor_t(const struct bt_ksym *symbol, void *ctx);

/*
 * These visit symbols of code: functions, their pieces and padding, and labels.
 * They sleep, and return 0, the visitor's result or -ENOMEM.
 */

/*
 * The kernel's, by address. Where names share an address, only the one that
 * backtraces show is visited. The first call is slow, and keeps a few MB.
 */
int bt_lookup_kernel(bt_ksym_visitor_t *visit, void *ctx);

/* Those of @only, or of all modules if it is NULL. A module may be gone when it is visited. */
int bt_lookup_modules(const struct module *only, bt_ksym_visitor_t *visit, void *ctx);

static inline int bt_lookup_all(bt_ksym_visitor_t *visit, void *ctx)
{
	return bt_lookup_kernel(visit, ctx) ?: bt_lookup_modules(NULL, visit, ctx);
}

void bt_lookup_exit(void);

#endif
